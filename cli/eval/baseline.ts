import { z } from 'zod'
import type { Case } from '../../evals/case.ts'
import { readJsonLines } from '../../evals/datasets/json-lines.ts'
import { byId, lineOf } from '../../evals/datasets/lines.ts'
import { stableId } from '../../store/ids.ts'
import { canonicalJson } from '../../store/json.ts'

// People keep these files in git. So they hold nothing that varies between equal runs, such as times or answers.

const entrySchema = z
  .strictObject({
    id: z.string().trim().min(1),
    passed: z.int().min(0),
    trials: z.int().min(1),
    /** The trials in which the agent crashed, or ran out of steps or time. */
    unfinished: z.int().min(0).default(0),
    hash: z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^[\da-f]{16}$/, 'It has 16 hex digits'),
  })
  .refine(
    ({ passed, unfinished, trials }) => passed + unfinished <= trials,
    'passed and unfinished are more than trials',
  )

/** How one case did when the baseline was saved. */
export type Entry = z.output<typeof entrySchema>

/** It changes with the case's content, and not with the way that its line is written. */
export function hashOf(one: Case): string {
  return stableId(canonicalJson(JSON.parse(lineOf(one))))
}

export function writeBaseline(entries: Entry[]): string {
  return entries
    .toSorted(byId)
    .map(({ id, passed, trials, unfinished, hash }) => ({
      id,
      passed,
      trials,
      unfinished: unfinished || undefined,
      hash,
    }))
    .map((entry) => `${JSON.stringify(entry)}\n`)
    .join('')
}

/** If any line is bad, it throws a `Refusal` that names every one. */
export function readBaseline(file: Uint8Array): Entry[] {
  return readJsonLines(file, {
    read(value) {
      const parsed = entrySchema.safeParse(value)
      if (parsed.success) return parsed.data
      if ('input' in value) return "this is a dataset's line, and not a baseline's"
      return parsed.error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ')
    },
    hint: 'Each line is {"id","passed","trials","hash"}. Mend these, or write the file again with --save-baseline.',
  })
}
