import type { ReactNode } from 'react'
import { usePromptText } from '../data/prompts.ts'
import { Diff } from '../payload/Diff.tsx'
import { Loaded } from '../ui/states.tsx'

export function Changes({ name, from, to }: { name: string; from: number; to: number }): ReactNode {
  const [before, after] = [usePromptText(name, from), usePromptText(name, to)]
  return (
    <Loaded query={before}>
      {(one) => (
        <Loaded query={after}>
          {(other) => <Diff label={`From version ${from} to ${to}`} before={one.text} after={other.text} />}
        </Loaded>
      )}
    </Loaded>
  )
}
