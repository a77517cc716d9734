import { unknownView } from '../../door/hints.ts'
import { SqlError } from '../../sql.ts'
import { RULE_VIEW_PREFIX, VIEWS } from '../views.ts'

// ClickHouse's parse tree, as text, leaves some expressions out. So this reads the statement as ClickHouse itself has
// written it out again: with no comments, one way of quoting, and a bracket right after each function's name. That same
// text is what runs.

/** What the server has, besides the views. In lower case. */
export interface Surroundings {
  databases: string[]
  tableFunctions: string[]
  functions: Set<string>
}

const TOKEN = /'(?:[^'\\]|\\.)*'|`((?:[^`\\]|\\.)*)`|(\w+)|\S/gs
/** They make rows of nothing but their arguments. */
const TABLE_FUNCTIONS = ['numbers', 'generate_series', 'values']

/** Functions that read other tables, files or settings, reach another machine, run SQL given as text, or only wait. */
const REFUSED =
  /^(_|dict|joinget|ai[a-z]|catboost|region|timeseries|sleep|getsetting|getmacro|getserver|getmergetree|getclient|getmax|getoskernel|filesystem|addressto|current(?!_?(date|time))|enabled|default(role|profile)|transaction)|^(file|user|database|schema|hascolumnintable|showcertificate|hostname|fqdn|displayname|serveruuid|tcpport|globalvariable|generateserialid|evalmlmethod|lemmatize|synonyms|fuzzquery|logtrace|zookeepersessionuptime)$/

/** As in arrayMap(length, texts), the first argument of these may be a function's bare name. */
const TAKES_FUNCTION = /^`?(array|map)./i

const ONLY_SELECT = 'Send one SELECT statement. The views cannot be changed.'

export function checkStatement(formatted: string, { databases, tableFunctions, functions }: Surroundings): void {
  if (!/^[(\s]*(SELECT|WITH)\b/.test(formatted)) throw new SqlError('only a SELECT statement can be run', ONLY_SELECT)
  const tokens = [...formatted.matchAll(TOKEN)].filter(([text]) => text !== '(')
  for (const [place, { 0: text, 1: quoted, 2: word, index }] of tokens.entries()) {
    if (text === '{') throw new SqlError('parameters are not supported', 'Write the value in the query.')
    const rest = formatted.slice(index + text.length, index + text.length + 100)
    if (word === 'SETTINGS' || word === 'OUTFILE' || word === 'FORMAT')
      throw new SqlError(`${word} is not allowed`, 'Leave that clause out.')
    // It takes a function's name with no bracket after it.
    if (word === 'APPLY') throw new SqlError('APPLY is not supported', 'Write each column out.')
    const name = (quoted ?? word)?.toLowerCase()
    if (name === undefined) continue
    if (quoted !== undefined && /[\\.]/.test(quoted) && databases.some((database) => name.startsWith(`${database}.`)))
      throw unknownView(name)
    if (rest.startsWith('.') && (databases.includes(name) || name.includes('\\')))
      throw unknownView(`${name}.${/\w+/.exec(rest)?.[0] ?? ''}`)
    const isPassed = functions.has(name) && TAKES_FUNCTION.test(tokens[place - 1]?.[0] ?? '')
    if (rest.startsWith('(') || isPassed) checkFunction(name, isPassed ? [] : tableFunctions)
  }
}

function checkFunction(name: string, tableFunctions: string[]): void {
  // It is a function for text too. As a table it does not run where only reading is allowed.
  if (TABLE_FUNCTIONS.includes(name) || name === 'format') return
  if (tableFunctions.includes(name) || name.startsWith(RULE_VIEW_PREFIX))
    throw new SqlError(
      `the table function \`${name}\` is not allowed`,
      `Read from the views, or from ${TABLE_FUNCTIONS.join(', ')}.`,
    )
  if (REFUSED.test(name))
    throw new SqlError(`the function \`${name}\` is not allowed`, 'Only the data in the views can be read.')
}

/** The views that a formatted statement reads, as opposed to columns of their names. Nothing is guarded by this. */
export function viewsNamedIn(formatted: string): string[] {
  const code = formatted.replace(/'(?:[^'\\]|\\.)*'/gs, "''")
  const after = (pattern: RegExp): string[] => [...code.matchAll(pattern)].map(([, rest]) => rest as string)
  // What a query reads from stands on one line, up to a subquery and again after it.
  const sources = after(/^ *(?:FROM|(?!.*ARRAY)[A-Z ]*JOIN|\)(?: AS \w+)?,) (.*)/gm).flatMap((line) => line.split(', '))
  const names = [...sources.map((source) => source.split(' ')[0] as string), ...after(/ IN \(?(\w+)\b(?![(.])/g)]
  const own = after(/(\w+) AS\s+\(/g)
  return [...new Set(names)].filter((name) => Object.hasOwn(VIEWS, name) && !own.includes(name))
}
