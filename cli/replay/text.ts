import type { Conduct, SavedReplay, Step } from '../../api/types.ts'
import { asText } from '../../evals/replay/payloads.ts'
import { excerpt, formatCount, formatDuration, formatUsd } from '../../store/format.ts'
import { paint, print, printable, printSection, printTable, withPlainSpaces } from '../terminal.ts'

type Trial = NonNullable<SavedReplay['trial']>

const FIGURES = [
  ['Duration', 'durationMs', formatDuration],
  ['Model calls', 'modelCalls', formatCount],
  ['Tool calls', 'toolCalls', formatCount],
  ['Tokens', 'tokens', formatCount],
  ['Cost', 'costUsd', formatUsd],
] as const

export function printReplay(saved: SavedReplay, { replay, checks, outcome }: Trial, serverUrl?: string): void {
  const { ended, note, divergence, findings, unchecked = {} } = replay
  print(printable(`User: ${excerpt(saved.case.input, 300)}`))
  printSection('Recorded', linesOf(saved.recorded))
  printSection(`Replayed: ${ended}`, [...linesOf(replay), ...(note ? withPlainSpaces(note).split('\n') : [])])
  if (ended === 'error') return
  if (divergence)
    printSection('Point of divergence', [
      `called   ${divergence.tool} ${excerpt(asText(divergence.arguments), 300)}`,
      `nearest  ${divergence.nearest === null ? `none: the recording has no call of ${divergence.tool}` : `${divergence.tool} ${excerpt(asText(divergence.nearest), 300)}`}`,
    ])
  print()
  const rows = FIGURES.map(([label, key, format]) => [
    label,
    ...[saved.recorded[key], replay[key]].map((value) => (value === null ? 'unknown' : format(value))),
  ])
  printTable([['', 'Recorded', 'Replayed'], ...rows], [false, true, true])
  printSection(
    'Rules that could not tell',
    findings
      ? Object.entries(unchecked).map(([rule, why]) => `${rule}: ${why}`)
      : [
          'All, since no spans of its calls arrived. Have the agent continue the trace that it is given as traceparent.',
        ],
  )
  printSection(
    `Checks: ${outcome}`,
    checks.map(
      ({ verdict, label, detail }) => `${verdict.padEnd(7)}  ${label}${detail && `: ${excerpt(detail, 300)}`}`,
    ),
  )
  if (serverUrl) print(paint('dim', `\n${serverUrl}/replays/${saved.replayId}`))
}

/** A step that comes again and again in a row is one line. The answer is whole. */
function linesOf({ steps, findings }: Conduct): string[] {
  const lines: { text: string; times: number }[] = []
  for (const step of steps) {
    const [text, last] = [lineOf(step, step === steps.at(-1)), lines.at(-1)]
    if (last?.text === text) last.times++
    else lines.push({ text, times: 1 })
  }
  return [
    ...lines.flatMap(({ text, times }) => (times > 1 ? `${text}  ×${times}` : text).split('\n')),
    ...(findings ?? []).map(({ rule, severity, message }) => `! ${rule} (${severity}): ${excerpt(message, 200)}`),
  ]
}

function lineOf(step: Step, isLast: boolean): string {
  if (step.role !== 'tool') {
    const speaker = step.role === 'assistant' ? 'Agent' : step.role
    return `${speaker}: ${isLast ? withPlainSpaces(step.text) : excerpt(step.text, 160)}`
  }
  const result = step.result === null ? '' : ` → ${step.failed ? 'failed: ' : ''}${excerpt(asText(step.result), 60)}`
  return `${excerpt(step.tool)} ${excerpt(asText(step.arguments), 80)}${result}`
}
