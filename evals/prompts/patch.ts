import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'

/** Past this many changed lines, the search for the shortest diff would hold up the server. */
const MAX_EDITS = 2000

/** A unified diff. Empty if the texts are the same. */
export function patchOf(from: { label: string; text: string }, to: { label: string; text: string }): string {
  if (from.text === to.text) return ''
  const options = { context: 2, maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY }
  const patch = createTwoFilesPatch(
    from.label,
    to.label,
    `${from.text}\n`,
    `${to.text}\n`,
    undefined,
    undefined,
    options,
  )
  if (patch) return patch.trimEnd()
  const [gone, come] = [from.text.split('\n'), to.text.split('\n')]
  return [
    `--- ${from.label}\n+++ ${to.label}\n@@ -1,${gone.length} +1,${come.length} @@`,
    ...gone.map((line) => `-${line}`),
    ...come.map((line) => `+${line}`),
  ].join('\n')
}
