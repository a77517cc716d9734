import type { ReactNode } from 'react'
import type { Prompt } from '../data/prompts.ts'
import { CopyButton } from '../ui/CopyButton.tsx'
import { Section } from '../ui/Section.tsx'

/** How an agent gets a user's prompt. */
export function Fetching({ prompt: { name } }: { prompt: Prompt }): ReactNode {
  const address = `${location.origin}/api/prompts/${name}/text`
  return (
    <Section title="In your agent" actions={<CopyButton text={address} label="Copy the address" />}>
      <p className="muted">A switch reaches your agent only if it fetches the version in use:</p>
      <pre className="code-block">GET {address}</pre>
    </Section>
  )
}
