import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Prompt, PromptVersion } from '../data/prompts.ts'
import { useCommand } from '../keys/commands.ts'
import { Badge } from '../ui/Badge.tsx'
import { Section } from '../ui/Section.tsx'
import { Time } from '../ui/Time.tsx'
import { usePromptSearch } from './search.ts'

export const ORIGINS: Record<PromptVersion['origin'], string> = {
  'built-in': 'Built in',
  typed: 'Typed',
  lifted: 'Lifted from a turn',
  optimiser: 'By the optimiser',
  assistant: 'By the assistant',
}

export function Versions({ prompt, chosen }: { prompt: Prompt; chosen: number }): ReactNode {
  const { name, versions, inUse, first, latest } = prompt
  const [{ project, form }, change] = usePromptSearch()
  const step = (by: number) => (): void => change({ version: chosen + by, against: undefined })
  useCommand({ label: 'Older version', keys: 'j', enabled: !form && chosen > first, run: step(-1) })
  useCommand({ label: 'Newer version', keys: 'k', enabled: !form && chosen < latest, run: step(1) })
  return (
    <Section title="Versions">
      <ol className="rows prompt-versions">
        {versions.map(({ version, origin, note, savedAt }) => (
          <li key={version} data-chosen={version === chosen || undefined}>
            <div className="row-main">
              <div className="actions">
                <Link
                  to="/prompts/$name"
                  params={{ name }}
                  search={{ project, version }}
                  resetScroll={false}
                  className="row-link"
                >
                  <strong>Version {version}</strong>
                </Link>
                {version === inUse && <Badge tone="good">in use</Badge>}
              </div>
              {note && <bdi className="truncate">{note}</bdi>}
              <small className="muted">
                {ORIGINS[origin]}
                {savedAt && (
                  <>
                    {' '}
                    · <Time ms={savedAt} />
                  </>
                )}
              </small>
            </div>
          </li>
        ))}
      </ol>
    </Section>
  )
}

export function Switches({ prompt: { switches } }: { prompt: Prompt }): ReactNode {
  if (switches.length === 0) return null
  return (
    <Section title="Switches">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and holds no link for a keyboard to reach */}
      <ol className="rows prompt-versions" tabIndex={0}>
        {switches.map(({ from, to, at, user, isBack }) => (
          <li key={`${at} ${to}`}>
            <div className="row-main">
              From version {from} {isBack && 'back '}to {to}
              <small className="muted">
                <Time ms={at} />
                {user !== 'local' && (
                  <>
                    {' '}
                    · <bdi>{user}</bdi>
                  </>
                )}
              </small>
            </div>
          </li>
        ))}
      </ol>
    </Section>
  )
}
