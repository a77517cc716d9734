import '../prompt/prompt.css'
import { Link, useNavigate, useSearch } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { type PromptSummary, usePromptList } from '../data/prompts.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { NOTHING } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Loaded } from '../ui/states.tsx'
import { type Column, Table } from '../ui/Table.tsx'
import { Time } from '../ui/Time.tsx'
import { NewPrompt } from './NewPrompt.tsx'

const GROUPS = { user: 'Your prompts', agent: "Tracehound's agents", skill: "The assistant's skills" }

const FIGURES: Column<PromptSummary>[] = [
  { title: 'In use', width: 100, cell: ({ inUse }) => (inUse === 0 ? 'Built in' : `Version ${inUse}`) },
  { title: 'Latest', width: 100, cell: ({ latest }) => (latest === 0 ? NOTHING : `Version ${latest}`) },
  {
    title: 'Changed',
    width: 150,
    numeric: true,
    cell: ({ changedAt }) => (changedAt ? <Time ms={changedAt} /> : NOTHING),
  },
]

export function PromptsScreen(): ReactNode {
  const { project, new: isNew } = useSearch({ from: '/prompts' })
  const navigate = useNavigate()
  const query = usePromptList()
  const showForm = (open?: true): unknown => navigate({ to: '/prompts', search: { project, new: open } })
  useCommand({ label: 'New prompt', forAdmins: true, keys: 'n', run: () => showForm(true) })
  const actions = (
    <Button forAdmins variant="primary" onClick={() => showForm(true)}>
      New prompt
    </Button>
  )
  return (
    <Page title="Prompts">
      <PageHeader title="Prompts" actions={actions}>
        <p className="muted">Each has versions, of which one is in use. Only a person switches it, and can go back.</p>
      </PageHeader>
      <Loaded query={query}>
        {({ prompts }) => (
          <>
            {Object.entries(GROUPS).map(([kind, title]) => (
              <Group key={kind} title={title} prompts={prompts.filter((prompt) => prompt.kind === kind)} />
            ))}
            {isNew && <NewPrompt taken={prompts.map(({ name }) => name)} onClose={() => showForm()} />}
          </>
        )}
      </Loaded>
    </Page>
  )
}

function Group({ title, prompts }: { title: string; prompts: PromptSummary[] }): ReactNode {
  const { project } = usePageSearch()
  if (prompts.length > 0) {
    const columns: Column<PromptSummary>[] = [{ title, cell: (prompt) => <NameCell prompt={prompt} /> }, ...FIGURES]
    return <Table label={title} columns={columns} rows={prompts} keyOf={({ name }) => name} />
  }
  return (
    <p className="card prompts-none">
      <strong>No prompts of yours yet.</strong> Open a turn of{' '}
      <Link to="/sessions" search={{ project }} className="link">
        a session
      </Link>{' '}
      and press <strong>Lift its prompt</strong>, or paste one in with <strong>New prompt</strong>.
    </p>
  )
}

function NameCell({ prompt: { name, description, isOutdated } }: { prompt: PromptSummary }): ReactNode {
  const { project } = usePageSearch()
  return (
    <div className="row-title">
      <div>
        <Link to="/prompts/$name" params={{ name }} search={{ project }} className="row-link">
          <strong>{name}</strong>
        </Link>
        {isOutdated && <Badge tone="medium">the built-in text has changed</Badge>}
      </div>
      {description && <p className="muted">{description}</p>}
    </div>
  )
}
