import { SqlError, type SqlLimits } from '../sql.ts'
import { VIEW_NOTES } from '../view-notes.ts'

/** What people and models call things, beside what the views call them. Spelling alone would not find these. */
const OTHER_NAMES: [RegExp, string[]][] = [
  [/latency|duration|elapsed|runtime|took|^ms$/, ['duration_ms', 'wasted_ms']],
  [/cost|price|usd|spend|dollar/, ['cost_usd', 'wasted_usd']],
  [/^(ts|time|date|timestamp)$|^(start|created|began)/, ['start_time', 'first_seen']],
  [/cache/, ['cached_input_tokens']],
  [/(completion|output|response).*token/, ['output_tokens']],
  [/token/, ['input_tokens', 'wasted_tokens']],
  [/conversation|thread|chat/, ['session_id', 'sessions']],
  [/^(llm|generation)/, ['model_calls', 'model']],
  [/trace|^runs?$/, ['turn_id', 'turns']],
  [/error|fail|success|^status$/, ['failed', 'failed_tool_calls', 'status', 'state']],
  [/^(args|param|input)/, ['arguments']],
  [/^(output|response|answer|completion)/, ['output', 'result', 'text']],
  [/^(prompt|question|query)/, ['input', 'text']],
  [/content|body/, ['text', 'message']],
  [/^(tool_|function_)?name$/, ['tool', 'model', 'title']],
  [/service|^app/, ['project']],
]

export function unknownView(name: string): SqlError {
  const views = Object.keys(VIEW_NOTES)
  return notFound(`no view \`${name}\``, closest(name, views), `The views are ${views.join(', ')}.`)
}

/** `columns` are those of the views that the query names. */
export function unknownColumn(name: string, columns: Map<string, string[]>): SqlError {
  const where = [...columns.keys()].map((view) => `\`${view}\``).join(' or ')
  const all = [...new Set([...columns.values()].flat())]
  const listing = [...columns].map(([view, names]) => `${view} has ${names.join(', ')}.`).join(' ')
  if (all.includes(name.toLowerCase())) {
    return new SqlError(`no column \`${name}\` at that place`, `Check the alias and what subqueries select. ${listing}`)
  }
  if (/^(session|user)_id$/i.test(name)) {
    return new SqlError(
      `no column \`${name}\` in ${where}; it is in \`turns\``,
      'Add JOIN turns USING (project, turn_id).',
    )
  }
  return notFound(`no column \`${name}\` in ${where}`, closest(name, all), `${listing} Text goes in 'single quotes'.`)
}

export function tooSlow(timeMs: number): SqlError {
  return new SqlError(
    `the query was stopped after ${timeMs / 1000} s`,
    'Narrow it by project and start_time, or aggregate before you join.',
    'timeout',
  )
}

export function rowTooLarge({ bytes }: SqlLimits): SqlError {
  return new SqlError(
    `the first row alone is over the cap of ${bytes} bytes`,
    'Select less of it, as in left(result, 1000).',
  )
}

/** For a rule, given the views that it names. */
export function refuseOutcomes(views: string[]): void {
  const outcome = views.find((view) => ['findings', 'issues', 'reports', 'labels', 'scores'].includes(view))
  if (outcome) {
    throw new SqlError(
      `a rule cannot read \`${outcome}\``,
      'What a rule finds must follow from the spans alone. Read the turns and their calls.',
    )
  }
}

function notFound(problem: string, guess: string | undefined, choices: string): SqlError {
  return guess
    ? new SqlError(`${problem}; did you mean \`${guess}\`?`, `Try \`${guess}\`. ${choices}`)
    : new SqlError(problem, choices)
}

function closest(name: string, candidates: string[]): string | undefined {
  const wanted = name.toLowerCase()
  const [best] = candidates
    .map((candidate) => ({ candidate, likeness: likeness(wanted, candidate) }))
    .sort((a, b) => b.likeness - a.likeness)
  if (best && best.likeness >= 0.8) return best.candidate
  const synonyms = OTHER_NAMES.flatMap(([pattern, names]) => (pattern.test(wanted) ? names : []))
  return (
    synonyms.find((synonym) => candidates.includes(synonym)) ??
    (best && best.likeness >= 0.45 ? best.candidate : undefined)
  )
}

/** The share of letter pairs that two names have in common. */
function likeness(a: string, b: string): number {
  const pairs = (name: string): Set<string> => {
    const padded = ` ${name.replaceAll('_', '')} `
    return new Set(Array.from(padded.slice(1), (_, index) => padded.slice(index, index + 2)))
  }
  const [ofA, ofB] = [pairs(a), pairs(b)]
  return (2 * [...ofA].filter((pair) => ofB.has(pair)).length) / (ofA.size + ofB.size)
}
