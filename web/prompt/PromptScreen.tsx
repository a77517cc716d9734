import './prompt.css'
import { Link, useParams } from '@tanstack/react-router'
import { Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import { ForAdmins } from '../access/me.tsx'
import { type Prompt, usePrompt } from '../data/prompts.ts'
import { TaskProgress } from '../evals/TaskProgress.tsx'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { Page, PageHeader } from '../ui/Page.tsx'
import { EmptyState, Loaded } from '../ui/states.tsx'
import { Trail } from '../ui/Trail.tsx'
import { DeletePrompt } from './DeletePrompt.tsx'
import { Editor } from './Editor.tsx'
import { Fetching } from './Fetching.tsx'
import { Switches, Versions } from './History.tsx'
import { OptimiseDialog } from './OptimiseDialog.tsx'
import { Outdated } from './Outdated.tsx'
import { Proposal } from './Proposal.tsx'
import { SwitchButton } from './SwitchButton.tsx'
import { usePromptSearch } from './search.ts'
import { VersionView } from './VersionView.tsx'

const KINDS = { user: 'Yours', agent: "Tracehound's agents", skill: "The assistant's skills" }

export function PromptScreen(): ReactNode {
  const { name } = useParams({ from: '/prompts/$name' })
  const query = usePrompt(name)
  return (
    <Page title={`Prompt ${name}`}>
      <Loaded query={query}>{(prompt) => <LoadedPrompt key={name} prompt={prompt} />}</Loaded>
    </Page>
  )
}

function LoadedPrompt({ prompt }: { prompt: Prompt }): ReactNode {
  const { name, kind, description, inUse, previous, isReplayable, versions, optimising } = prompt
  const [{ project, version: wanted = inUse, form }, change] = usePromptSearch()
  const chosen = versions.find(({ version }) => version === wanted)
  const canOptimise = isReplayable && chosen !== undefined && optimising?.state !== 'running'
  const optimise = (): void => change({ form: 'optimise' })
  useCommand({
    label: 'Optimise this version',
    forAdmins: true,
    keys: 'o',
    enabled: canOptimise && !form,
    run: optimise,
  })
  const actions = (
    <div className="actions">
      {kind === 'user' && (
        <ForAdmins>
          <DeletePrompt prompt={prompt} />
        </ForAdmins>
      )}
      {previous !== null && (
        <ForAdmins>
          <SwitchButton prompt={prompt} version={previous} isBack />
        </ForAdmins>
      )}
      {isReplayable && (
        <Button forAdmins disabled={!canOptimise} onClick={optimise}>
          <Sparkles size={14} />
          Optimise
        </Button>
      )}
    </div>
  )
  // The task gives the version only as part of an address.
  const proposed = Number(optimising?.path?.split('version=')[1] ?? Number.NaN)
  const isDecided = optimising?.state !== 'running' && (prompt.switches[0]?.at ?? 0) > (optimising?.startedAt ?? 0)
  return (
    <>
      <PageHeader title={name} trail={<Trail to="/prompts" list="Prompts" item={KINDS[kind]} />} actions={actions}>
        <p className="muted">
          {inUse === 0 ? 'The built-in text' : `Version ${inUse}`} is in use. {description}
        </p>
      </PageHeader>
      {prompt.isOutdated && <Outdated prompt={prompt} />}
      {optimising && !isDecided && proposed !== wanted && (
        <TaskProgress key={optimising.taskId} task={optimising}>
          {() =>
            proposed >= 0 && (
              <Link to="/prompts/$name" params={{ name }} search={{ project, version: proposed }} className="button">
                Review version {proposed}
              </Link>
            )
          }
        </TaskProgress>
      )}
      <div className="prompt-layout">
        <div>
          {!chosen ? (
            <EmptyState title={`There is no version ${wanted}`}>
              <p>Choose one of its versions.</p>
            </EmptyState>
          ) : form === 'edit' ? (
            <Editor key={wanted} prompt={prompt} parent={wanted} />
          ) : (
            <>
              {chosen.proposal && <Proposal proposal={chosen.proposal} />}
              <VersionView prompt={prompt} chosen={chosen} />
            </>
          )}
        </div>
        <div>
          <Versions prompt={prompt} chosen={wanted} />
          <Switches prompt={prompt} />
          {kind === 'user' && <Fetching prompt={prompt} />}
        </div>
      </div>
      {form === 'optimise' && canOptimise && (
        <OptimiseDialog prompt={prompt} version={wanted} onClose={() => change({ form: undefined })} />
      )}
    </>
  )
}
