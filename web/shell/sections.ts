/** The main navigation. `paths` are the beginnings of the pages that belong to a section. */
export const SECTIONS = [{ label: 'Sessions', to: '/sessions', paths: ['/sessions', '/turns'] }] as const

export type Section = (typeof SECTIONS)[number]

export function sectionOf(pathname: string): Section | undefined {
  return SECTIONS.find(({ paths }) => paths.some((path) => pathname.startsWith(path)))
}
