import pLimit from 'p-limit'
import { ASSISTANT, OWN_PROJECT } from '../../agent/own-project.ts'
import { Refusal } from '../../agent/refusal.ts'
import { excerpt } from '../../store/format.ts'
import { canonicalJson, type Json } from '../../store/json.ts'
import { HELPFUL } from '../../store/labels.ts'
import type { Pool } from '../../store/scores.ts'
import type { Workspace } from '../../store/workspace.ts'
import type { Check } from '../checks/check.ts'

export interface Version {
  version: number
  check: Check
  note: string
  createdAt: number
  /** The version that was in use when it was made. */
  parent: number | null
  /** The model that revised it on people's labels. */
  alignedBy: string | null
  /** It may have learnt from the labels that are not held out, so its agreement leaves those out. */
  heldOutOnly: boolean
}

export interface Live {
  project: string
  share: number
  since: number
}

export interface Evaluator {
  name: string
  inUse: number
  /** The oldest first. */
  versions: [Version, ...Version[]]
  live: Live | null
}

export type Draft = Pick<Version, 'check' | 'note'> & Partial<Pick<Version, 'parent' | 'alignedBy' | 'heldOutOnly'>>

export interface Book {
  list(): Evaluator[]
  find(name: string): Evaluator | undefined
  /** Throws a `Refusal` if there is none. */
  get(name: string): Evaluator
  /** Throws a `Refusal` if a new evaluator cannot have this name. */
  vetName(name: string): void
  create(name: string, draft: Draft): Promise<Version>
  add(name: string, draft: Draft, options: { use: boolean }): Promise<Version>
  use(name: string, version: number): Promise<void>
  setLive(name: string, live: Omit<Live, 'since'> | null): Promise<void>
  remove(name: string): Promise<void>
}

export function versionOf({ name, inUse, versions }: Evaluator, wanted: number = inUse): Version {
  const found = versions.find(({ version }) => version === wanted)
  if (found) return found
  const known = versions.map(({ version }) => version).join(', ')
  throw new Refusal('absent', `${name} has no version ${wanted}`, `Its versions are ${known}.`)
}

export function scopeOf(check: Check): 'turn' | 'session' {
  return ('scope' in check && check.scope) || 'turn'
}

export function isJudge({ versions }: Evaluator): boolean {
  return versions[0].check.type === 'judge'
}

/** Earlier labels of its name answered the rubric of an evaluator that has been deleted. */
export function labelsSince({ versions }: Evaluator): number {
  return versions[0].createdAt
}

export function vetJudge(evaluator: Evaluator): Evaluator {
  if (isJudge(evaluator)) return evaluator
  throw new Refusal('invalid', `${evaluator.name} is a check by code`, "Only a judge is held to people's labels.")
}

/** Of our own agents only the assistant is scored, so that judging never calls for more judging. */
export function poolOf(check: Check, project: string | undefined): Pool {
  return { scope: scopeOf(check), project, special: { project: OWN_PROJECT, agent: ASSISTANT } }
}

/** Labels and scores must mean the same in every version. */
export function vetRevision(evaluator: Evaluator, check: Check): void {
  const { name } = evaluator
  const current = versionOf(evaluator).check
  const hint = 'Make another evaluator for that.'
  if (isJudge(evaluator) !== (check.type === 'judge'))
    throw new Refusal('invalid', `${name} ${isJudge(evaluator) ? 'stays' : 'cannot become'} a judge`, hint)
  if (scopeOf(check) !== scopeOf(current))
    throw new Refusal('invalid', `${name} looks at a ${scopeOf(current)} in every version`, hint)
  if (canonicalJson(check as Json) === canonicalJson(current as Json))
    throw new Refusal('conflict', `that is what version ${evaluator.inUse} says already`, 'Change something first.')
}

export async function openBook(workspace: Workspace): Promise<Book> {
  const stored = await workspace.collection<Evaluator>('evaluators')
  // Experiments name an evaluator and a version, so one that is made again goes on counting.
  const deleted = await workspace.collection<number>('deleted-evaluators')
  const oneAtATime = pLimit(1)
  const list = (): Evaluator[] => [...stored.items.values()].sort((a, b) => a.name.localeCompare(b.name))
  const latestOf = ({ versions }: Evaluator): Version => versions.at(-1) ?? versions[0]

  function get(name: string): Evaluator {
    const evaluator = stored.items.get(name)
    if (evaluator) return evaluator
    const names = list().map((one) => one.name)
    const hint = names.length > 0 ? `There are: ${excerpt(names.join(', '), 500)}.` : 'There are none yet.'
    throw new Refusal('absent', `there is no evaluator ${excerpt(name)}`, hint)
  }

  function vetName(name: string): void {
    if (name === HELPFUL)
      throw new Refusal('invalid', `${HELPFUL} is the name of the thumbs in the chat`, 'Choose another name.')
    if (stored.items.has(name))
      throw new Refusal('conflict', `there is an evaluator ${name} already`, 'Edit it, or choose another name.')
  }

  const change = (name: string, changed: (evaluator: Evaluator) => Partial<Evaluator>): Promise<void> =>
    oneAtATime(() => stored.put(name, { ...get(name), ...changed(get(name)) }))

  return {
    list,
    find: (name) => stored.items.get(name),
    get,
    vetName,
    create: (name, { check, note }) =>
      oneAtATime(async () => {
        vetName(name)
        const version = (deleted.items.get(name) ?? 0) + 1
        const first = { version, check, note, createdAt: Date.now(), parent: null, alignedBy: null, heldOutOnly: false }
        await stored.put(name, { name, inUse: version, versions: [first], live: null })
        return first
      }),
    add: (name, draft, { use }) =>
      oneAtATime(async () => {
        const evaluator = get(name)
        vetRevision(evaluator, draft.check)
        const latest = latestOf(evaluator)
        const added: Version = {
          parent: evaluator.inUse,
          alignedBy: null,
          ...draft,
          version: latest.version + 1,
          createdAt: Date.now(),
          // Whoever writes a version can copy from any earlier one, so each of them counts as its ancestor.
          heldOutOnly: latest.heldOutOnly || (draft.heldOutOnly ?? false),
        }
        const inUse = use ? added.version : evaluator.inUse
        await stored.put(name, { ...evaluator, inUse, versions: [...evaluator.versions, added] })
        return added
      }),
    use: (name, version) => change(name, (evaluator) => ({ inUse: versionOf(evaluator, version).version })),
    setLive: (name, wanted) =>
      change(name, ({ live }) => {
        // A larger share must not reach back over all the traffic since the smaller one began.
        const goesOn = live && wanted && live.project === wanted.project && wanted.share <= live.share
        return { live: wanted && { ...wanted, since: goesOn ? live.since : Date.now() } }
      }),
    remove: (name) =>
      oneAtATime(async () => {
        await deleted.put(name, latestOf(get(name)).version)
        await stored.remove(name)
      }),
  }
}
