import { randomUUID } from 'node:crypto'
import { excerpt } from '../../store/format.ts'
import type { Journal } from '../../store/workspace.ts'
import type { Case } from '../case.ts'
import { type Observation, observe } from './observation.ts'
import type { Plan } from './plan.ts'
import type { Trial, Trying } from './trial.ts'

/** Which trial: the places of its case, its variant and its repeat. */
export interface Slot {
  at: number
  variant: number
  repeat: number
}

export type Entry = Slot & Observation & { why: string; seq: number; file: string }

interface Heading {
  caseId: string
  input: string
  synthetic: boolean
}

/** What one experiment keeps in the journal. Its cases are copies, so that it outlives its dataset. */
export interface Records {
  create(plan: Plan): Promise<void>
  tryings(): Promise<Trying[]>
  headings(): Promise<Heading[]>
  cases(): Promise<Case[]>
  caseAt(at: number): Promise<Case>
  /** The latest attempt at each trial, in the order of the slots. */
  entries(): Promise<Entry[]>
  /** Gives a way to add trials. Only one may be in use at a time. */
  writer(): Promise<(slot: Slot, tried: Case, trial: Trial) => Promise<void>>
  trialAt(entry: Entry): Promise<Trial>
  remove(): Promise<void>
}

const CASES_A_FILE = 10

export function keyOf({ at, variant, repeat }: Slot): string {
  return `${at}-${variant}-${repeat}`
}

export function logOf(experimentId: string): string {
  return `experiment-${experimentId}`
}

/** What is kept of the cases, by the names of the files. */
export function caseFiles(cases: Case[]): Map<string, Heading[] | Case[]> {
  const headings = cases.map(({ id, input, synthetic }) => ({
    caseId: id,
    input: excerpt(input, 160),
    synthetic: synthetic !== undefined,
  }))
  const files = new Map<string, Heading[] | Case[]>([['headings', headings]])
  for (let at = 0; at < cases.length; at += CASES_A_FILE) files.set(`cases-${at}`, cases.slice(at, at + CASES_A_FILE))
  return files
}

export function recordsOf(journal: Journal, experimentId: string): Records {
  const log = logOf(experimentId)
  const save = (name: string, value: unknown): Promise<void> => journal.saveFile(log, name, JSON.stringify(value))

  async function load<Value>(name: string): Promise<Value> {
    const text = await journal.readFile(log, name)
    if (text === null) throw new Error(`${log} has no file ${name}`)
    return JSON.parse(text)
  }

  return {
    async create({ cases, tryings }) {
      await save('tryings', tryings)
      for (const [name, value] of caseFiles(cases)) await save(name, value)
    },
    tryings: () => load('tryings'),
    headings: () => load('headings'),
    async cases() {
      const [{ length }, cases] = [await load<Heading[]>('headings'), [] as Case[]]
      for (let at = 0; at < length; at += CASES_A_FILE) cases.push(...(await load<Case[]>(`cases-${at}`)))
      return cases
    },
    caseAt: async (at) => (await load<Case[]>(`cases-${at - (at % CASES_A_FILE)}`))[at % CASES_A_FILE] as Case,
    async entries() {
      const latest = new Map((await journal.read<Entry>(log)).map((entry) => [keyOf(entry), entry]))
      return [...latest.values()].sort((a, b) => a.at - b.at || a.variant - b.variant || a.repeat - b.repeat)
    },
    async writer() {
      let last = (await journal.read<Entry>(log)).at(-1)?.seq ?? 0
      return async (slot, tried, trial) => {
        const seq = ++last
        // The entry is what makes it so. A file that a crash leaves without one is never read.
        const file = `trial-${randomUUID()}`
        await save(file, trial)
        await journal.append(log, seq, { ...slot, ...observe(tried, trial), why: excerpt(trial.why, 300), seq, file })
      }
    },
    trialAt: ({ file }) => load(file),
    remove: () => journal.remove(log),
  }
}
