import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { ForAdmins } from '../access/me.tsx'
import { type Prompt, type PromptVersion, usePromptText } from '../data/prompts.ts'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { Field } from '../ui/Field.tsx'
import { Section } from '../ui/Section.tsx'
import { Loaded } from '../ui/states.tsx'
import { Changes } from './Changes.tsx'
import { ORIGINS } from './History.tsx'
import { SwitchButton } from './SwitchButton.tsx'
import { usePromptSearch } from './search.ts'

export function VersionView({ prompt, chosen }: { prompt: Prompt; chosen: PromptVersion }): ReactNode {
  const { name, inUse, versions, isReplayable } = prompt
  const { version, origin, parent, note, turnId } = chosen
  const [{ project, against = inUse }, change] = usePromptSearch()
  const text = usePromptText(name, version)
  const others = versions.filter((one) => one.version !== version)
  const usual = version === inUse ? (parent ?? others[0]?.version) : inUse
  const edit = (): void => change({ version, form: 'edit' })
  useCommand({ label: 'Edit this version', forAdmins: true, keys: 'e', run: edit })
  useCommand({
    label: 'Show its text or its changes',
    keys: 'd',
    enabled: others.length > 0,
    run: () => change({ against: against === version ? usual : version }),
  })
  const actions = (
    <div className="actions">
      {text.data && <CopyButton text={text.data.text} label="Copy the text" />}
      <Button forAdmins onClick={edit}>
        Edit
      </Button>
      {isReplayable && (
        <ForAdmins>
          <Link to="/experiments" search={{ project, new: true, prompt: name, version }} className="button">
            Try in an experiment
          </Link>
        </ForAdmins>
      )}
      {version !== inUse && (
        <ForAdmins>
          <SwitchButton prompt={prompt} version={version} />
        </ForAdmins>
      )}
    </div>
  )
  const source = (
    <>
      {turnId ? (
        <Link to="/turns/$turnId" params={{ turnId }} search={{ project }} className="link">
          {ORIGINS[origin]}
        </Link>
      ) : (
        ORIGINS[origin]
      )}
      {parent !== null && `, after version ${parent}`}
    </>
  )
  return (
    <Section title={`Version ${version}`} note={source} actions={actions}>
      {note && <p dir="auto">{note}</p>}
      {others.length > 0 && (
        <div className="prompt-show">
          <Field label="Show">
            {(control) => (
              <select {...control} value={against} onChange={({ target }) => change({ against: Number(target.value) })}>
                <option value={version}>Its text</option>
                {others.map((other) => (
                  <option key={other.version} value={other.version}>
                    Changes from version {other.version}
                    {other.version === inUse && ' (in use)'}
                  </option>
                ))}
              </select>
            )}
          </Field>
        </div>
      )}
      {against === version ? (
        <Loaded query={text}>{(loaded) => <pre className="code-block prompt-text">{loaded.text}</pre>}</Loaded>
      ) : (
        <Changes name={name} from={against} to={version} />
      )}
    </Section>
  )
}
