import { DEMO_PROJECT } from '../../cli/demo-agent.ts'
import { formatCount } from '../../store/format.ts'
import type { Json } from '../../store/json.ts'

export const UNITS = {
  count: 'the number',
  seconds: 'the number of seconds',
  ms: 'the number of milliseconds',
  percent: 'the percentage',
  usd: 'the amount in US dollars',
  eur: 'the amount in euros',
} as const

/** What the answer looks like, and so what the reference query must give. */
export type Form =
  /** One row with one number. */
  | { type: 'number'; unit: keyof typeof UNITS; decimals: number }
  /** Rows of a name and its measure, in order. The answer is the first `top`, which must not be tied. */
  | { type: 'ranking'; top: number; of: string }
  /** Rows of a name, in any order. */
  | { type: 'set'; of: string }

export type Absence = 'none' | 'not recorded'

export interface Question {
  id: string
  text: string
  form: Form
  /** Computes the right answer. No rows mean "none", and NULL means "not recorded". */
  sql: string
  /** It is meant to have no answer. The model is not told, and a query that comes up empty by mistake is caught. */
  absent?: Absence
}

export interface GoldenQuestion extends Question {
  topic: string
  writtenBy: 'model'
}

export type Truth = { number: number } | { names: string[] } | { absent: Absence }

export const amount = (unit: keyof typeof UNITS, decimals = 0): Form => ({ type: 'number', unit, decimals })
export const first = (of: string, top = 1): Form => ({ type: 'ranking', top, of })
export const all = (of: string): Form => ({ type: 'set', of })

/** The same closing words go with every question, so that they give away nothing of its answer. */
export function promptOf({ text, form }: Question): string {
  return (
    `${text}\n\nThis is about the project ${DEMO_PROJECT}: all its data, unless the question names a time. Times are UTC. ` +
    `End with a line that begins "Answer:" and holds only ${describeForm(form)}. ` +
    'Write "none" there if nothing matches, or "not recorded" if the traces do not tell.'
  )
}

function describeForm(form: Form): string {
  if (form.type === 'set') return `the ${form.of}, with commas between them`
  if (form.type === 'ranking') return `the ${form.of}${form.top > 1 ? ', in order, with commas between them' : ''}`
  return `${UNITS[form.unit]}, rounded to ${form.decimals > 0 ? formatCount(form.decimals, 'decimal') : 'a whole number'}`
}

/** Throws if the rows are no answer of the question's kind, or leave room for two. */
export function truthOf({ form, absent }: Question, rows: Json[][]): Truth {
  const found = rows.length === 0 ? 'none' : rows[0]?.[0] === null ? 'not recorded' : undefined
  if (found !== absent) throw new Error(`it gives ${found ?? 'an answer'}, and should give ${absent ?? 'an answer'}`)
  if (found) return { absent: found }
  const values = rows.map(([value]) => value)
  if (form.type === 'number') {
    const [number] = values
    if (typeof number !== 'number' || rows.flat().length !== 1) throw new Error('it does not give one number')
    return { number }
  }
  const names = values.filter((value) => typeof value === 'string')
  if (new Set(names).size < rows.length) throw new Error('it does not give a different name in each row')
  if (form.type === 'set') return { names }
  if (rows.length < form.top) throw new Error(`it gives fewer than ${form.top} names`)
  const measures = rows.slice(0, form.top + 1).map(([, measure]) => measure)
  if (new Set(measures).size < measures.length) throw new Error('its leaders are tied')
  return { names: names.slice(0, form.top) }
}

export function describeTruth(truth: Truth, form: Form): string {
  if ('absent' in truth) return truth.absent
  return 'names' in truth ? truth.names.join(', ') : truth.number.toFixed(form.type === 'number' ? form.decimals : 0)
}
