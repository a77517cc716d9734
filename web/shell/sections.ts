import {
  ChartLine,
  CircleDot,
  Database,
  FlaskConical,
  ListChecks,
  MessagesSquare,
  Plug,
  Scale,
  ScrollText,
  SquareTerminal,
  Telescope,
} from 'lucide-react'

/** The main navigation. `paths` are the beginnings of the pages that belong to a section. */
export const SECTIONS = [
  { label: 'Issues', to: '/issues', icon: CircleDot, keys: 'g>i', paths: ['/issues'] },
  { label: 'Sessions', to: '/sessions', icon: MessagesSquare, keys: 'g>s', paths: ['/sessions', '/turns', '/replays'] },
  { label: 'Overview', to: '/overview', icon: ChartLine, keys: 'g>o', paths: ['/overview'] },
  { label: 'SQL', to: '/sql', icon: SquareTerminal, keys: 'g>q', paths: ['/sql'] },
  { label: 'Rules', to: '/rules', icon: ListChecks, keys: 'g>r', paths: ['/rules', '/new-rule'] },
  { label: 'Investigator', to: '/investigator', icon: Telescope, keys: 'g>v', paths: ['/investigator', '/runs'] },
  { label: 'Datasets', to: '/datasets', icon: Database, keys: 'g>d', paths: ['/datasets'] },
  { label: 'Experiments', to: '/experiments', icon: FlaskConical, keys: 'g>x', paths: ['/experiments'] },
  { label: 'Evaluators', to: '/evaluators', icon: Scale, keys: 'g>e', paths: ['/evaluators', '/labelling'] },
  { label: 'Prompts', to: '/prompts', icon: ScrollText, keys: 'g>p', paths: ['/prompts'] },
] as const

export const SETUP = { label: 'Connect an agent', to: '/setup', icon: Plug, keys: 'g>c', paths: ['/setup'] } as const

export type Section = (typeof SECTIONS)[number] | typeof SETUP

export function sectionOf(pathname: string): Section | undefined {
  return [...SECTIONS, SETUP].find(({ paths }) => paths.some((path) => pathname.startsWith(path)))
}
