/** The nearest name that a dataset can have: "Refund loops" gives refund-loops. Empty if there is none. */
export function nameFrom(typed: string): string {
  return typed
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z\d_-]+/g, '-')
    .slice(0, 64)
    .replace(/^[_-]+|-+$/g, '')
}
