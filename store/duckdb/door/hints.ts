import { SqlError } from '../../sql.ts'
import { VIEWS } from '../views.ts'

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
  const views = Object.keys(VIEWS)
  return notFound(`no view \`${name}\``, closest(name, views), `The views are ${views.join(', ')}.`)
}

/** Turns DuckDB's message into ours. `columns` are those of the views that the query names. */
export function explain(message: string, columns: Map<string, string[]>): SqlError {
  const [, missing] = /(?:Referenced column|does not have a column named|Column) "([^"]+)"(?! must)/.exec(message) ?? []
  if (missing && columns.size > 0 && /not found|does not (have|exist)/.test(message)) {
    return unknownColumn(missing, columns)
  }
  const [error = message, ...advice] = (message.split(/\n+LINE \d+:/)[0] ?? message).split('\n').filter(Boolean)
  const hint = /Malformed JSON/.test(error)
    ? 'Not every value is JSON. Guard it: CASE WHEN json_valid(x) THEN x ->> … END.'
    : /Conversion Error/.test(error)
      ? 'TRY_CAST gives NULL for values that do not convert.'
      : advice.slice(0, 6).join(' ').replace(/\s+/g, ' ') || 'DESCRIBE turns lists the columns and types of a view.'
  return new SqlError(error.replace(/^[\w ]+ Error: /, '').slice(0, 500), hint)
}

function unknownColumn(name: string, columns: Map<string, string[]>): SqlError {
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
