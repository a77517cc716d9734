import { randomBytes } from 'node:crypto'
import pLimit from 'p-limit'
import type { Workspace } from '../../store/workspace.ts'

/** It is made on first use, and kept where no SQL reaches, so that a marker cannot be matched with guesses. */
export function saltIn(workspace: Pick<Workspace, 'collection'>): () => Promise<string> {
  const oneAtATime = pLimit(1)
  return () =>
    oneAtATime(async () => {
      const kept = await workspace.collection<string>('redaction')
      if (!kept.items.has('salt')) await kept.put('salt', randomBytes(32).toString('hex'))
      return kept.items.get('salt') as string
    })
}
