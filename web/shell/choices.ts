import { useNavigate } from '@tanstack/react-router'
import {
  ArrowRight,
  CircleDot,
  Folder,
  Hash,
  Layers,
  ListChecks,
  type LucideIcon,
  Search,
  Sparkles,
} from 'lucide-react'
import { askInPanel } from '../chat/panel.ts'
import { useApi } from '../data/hooks.ts'
import { useProjects } from '../data/projects.ts'
import { useMountedCommands } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { ALL_PROJECTS } from './ProjectPicker.tsx'
import { SECTIONS, SETUP } from './sections.ts'
import { useSwitchProject } from './switch-project.ts'
import { setTheme, THEMES } from './theme.ts'

export interface Choice {
  /** Where labels may be alike. */
  id?: string
  label: string
  icon: LucideIcon
  /** Shown beside the label, and searched with it. */
  note?: string | undefined
  keys?: string | undefined
  run(): void
}

const MAX_FOUND = 8
const QUESTION = /[?？؟]$|^(why|what|which|how|when|where|who)\s/i
const TRACE_ID = /^[0-9a-f]{32}$/

/** What the palette offers for a text, by heading, the likeliest first. */
export function useChoices(typed: string): [heading: string, choices: Choice[]][] {
  const text = typed.trim()
  const words = fold(text).split(/\s+/)
  const byText = useTextChoices(text)
  const found = Object.entries({ ...useCommandChoices(), ...useNamedChoices(text !== '') }).map(
    ([heading, choices]): [string, Choice[]] => {
      const matching = choices.filter(({ label, note = '' }) => {
        const name = fold(`${label} ${note}`)
        return words.every((word) => name.includes(word))
      })
      return [heading, text ? matching.slice(0, MAX_FOUND) : matching]
    },
  )
  const ask: Choice[] = text ? [{ id: 'ask', label: `Ask: ${text}`, icon: Sparkles, run: () => askInPanel(text) }] : []
  const lastResorts: typeof found = [
    ['Sessions', byText],
    ['Assistant', ask],
  ]
  found.push(...(QUESTION.test(text) ? lastResorts.toReversed() : lastResorts))
  return found.filter(([, choices]) => choices.length > 0)
}

function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{Diacritic}/gu, '')
    .toLowerCase()
}

function useCommandChoices(): Record<string, Choice[]> {
  const commands = useMountedCommands()
    .filter(({ keys }) => keys !== 'mod+k')
    .map((command) => ({ ...command, id: command.keys ?? command.label, icon: iconOf(command.keys) }))
  const switchProject = useSwitchProject()
  const projects = [undefined, ...(useProjects().data ?? []).map(({ project }) => project)]
  return {
    'On this page': commands.filter(({ general }) => !general),
    General: commands.filter(({ general }) => general),
    Theme: THEMES.map((theme) => ({ label: `${theme.label} theme`, icon: theme.icon, run: () => setTheme(theme) })),
    'Switch to': projects.map((project) => ({
      id: project ?? '',
      label: project ?? ALL_PROJECTS,
      note: project && 'project',
      icon: project ? Folder : Layers,
      run: () => switchProject(project),
    })),
  }
}

function iconOf(keys: string | undefined): LucideIcon {
  if (keys === 'mod+j') return Sparkles
  return [...SECTIONS, SETUP].find((section) => section.keys === keys)?.icon ?? ArrowRight
}

function useNamedChoices(wanted: boolean): Record<string, Choice[]> {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const issues =
    useApi('GET /api/issues', { query: { project, state: 'all', limit: 1000 } }, { enabled: wanted }).data?.issues ?? []
  const rules = useApi('GET /api/rules', { query: { project } }).data?.rules ?? []
  if (!wanted) return {}
  return {
    Rules: rules.map(({ id }) => ({
      label: id,
      note: 'rule',
      icon: ListChecks,
      run: () => navigate({ to: '/rules/$ruleId', params: { ruleId: id }, search: { project } }),
    })),
    Issues: issues.map((issue) => ({
      id: issue.issueId,
      label: issue.title,
      note: [!project && issue.project, issue.state !== 'open' && issue.state, issue.sampled && 'by a model']
        .filter(Boolean)
        .join(' · '),
      icon: CircleDot,
      run: () => navigate({ to: '/issues/$issueId', params: { issueId: issue.issueId }, search: { project } }),
    })),
  }
}

function useTextChoices(text: string): Choice[] {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  if (!text) return []
  const turnId = text.toLowerCase().replaceAll('-', '')
  const turn: Choice = {
    label: `Open the turn or trace ${turnId}`,
    icon: Hash,
    run: () => navigate({ to: '/turns/$turnId', params: { turnId }, search: { project } }),
  }
  const session: Choice = {
    label: `Open the session ${text}`,
    icon: Hash,
    run: () => navigate({ to: '/sessions/$sessionId', params: { sessionId: text }, search: { project } }),
  }
  const search: Choice = {
    label: `Search sessions for “${text}”`,
    icon: Search,
    run: () => navigate({ to: '/sessions', search: { project, q: text } }),
  }
  // With dashes it is a UUID, which more often names a conversation than a trace.
  if (TRACE_ID.test(turnId)) return text.includes('-') ? [session, turn, search] : [turn, session, search]
  return /^\S*\d\S*$/.test(text) ? [session, search] : [search, session]
}
