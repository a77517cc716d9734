/** The main navigation. `paths` are the beginnings of the pages that belong to a section. */
export const SECTIONS = [
  { label: 'Issues', to: '/issues', paths: ['/issues'] },
  { label: 'Sessions', to: '/sessions', paths: ['/sessions', '/turns'] },
  { label: 'Rules', to: '/rules', paths: ['/rules', '/new-rule'] },
] as const

export type Section = (typeof SECTIONS)[number]

export function sectionOf(pathname: string): Section | undefined {
  return SECTIONS.find(({ paths }) => paths.some((path) => pathname.startsWith(path)))
}
