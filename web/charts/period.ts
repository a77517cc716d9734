export interface Period {
  from: number
  to: number
}

/** As a URL has it. */
export function keysOf({ from, to }: Period): { from: string; to: string } {
  return { from: new Date(from).toISOString(), to: new Date(to).toISOString() }
}
