import pLimit from 'p-limit'
import { Refusal } from '../../agent/refusal.ts'
import { promptNameOfSkill, type Wording } from '../../agent/wording.ts'
import { excerpt } from '../../store/format.ts'
import { randomId } from '../../store/ids.ts'
import type { Workbench } from '../workbench.ts'
import { type OwnPrompt, ownPrompts } from './own.ts'
import { hashOf, type Proposal, previousOf, type Switch, tidy, type Version } from './versions.ts'
import { LIMITS, vetName, vetText } from './vet.ts'

export interface Prompt {
  name: string
  own: OwnPrompt | undefined
  inUse: number
  /** The oldest first. Our own begin with version 0. */
  versions: Version[]
  switches: Switch[]
}

export interface Draft extends Pick<Version, 'origin' | 'note'>, Partial<Pick<Version, 'turnId' | 'proposal'>> {
  text: string
  /** By default the version in use. */
  parent?: number | undefined
}

export interface Saved {
  name: string
  version: number
  /** False if that version had this text already. */
  isNew: boolean
  inUse: number
}

export interface PromptBook {
  wording: Wording
  switchedAt: Workbench['switchedAt']
  /** The user's by name, and then our own. */
  all(): Promise<Prompt[]>
  find(name: string): Promise<Prompt | undefined>
  get(name: string): Promise<Prompt>
  textOf(prompt: Prompt, hash: string): Promise<string>
  /** That version, or the one in use. Rejects with a `Refusal` if there is none. Version 0 of our own is the built-in text. */
  read(name: string, version?: number): Promise<{ name: string; version: number; text: string }>
  /** Only the first version of a new prompt is in use by being saved. */
  save(name: string, draft: Draft): Promise<Saved>
  setProposal(name: string, version: number, proposal: Proposal): Promise<void>
  /** With `from`, only if that is still the version in use. */
  use(name: string, choice: { version: number | 'previous'; from?: number | undefined }, user: string): Promise<Prompt>
  remove(name: string): Promise<void>
}

/** One write of this is what makes a change so. The texts are files of its log, named by their hashes. */
interface Head extends Pick<Prompt, 'inUse' | 'versions' | 'switches'> {
  log: string
  isOwn: boolean
  /** Of the version in use, unless that is the built-in one, so that an agent need not wait for it. */
  text: string | null
}

const BLANK = { note: '', parent: null, savedAt: null, turnId: null, proposal: null }

export function versionOf({ name, versions }: Prompt, wanted: number): Version {
  const found = versions.find(({ version }) => version === wanted)
  if (found) return found
  const [first, last] = [versions[0]?.version, versions.at(-1)?.version]
  const hint = first === last ? `It has only version ${first}.` : `Its versions are ${first} to ${last}.`
  throw new Refusal('absent', `${name} has no version ${wanted}`, hint)
}

export async function openBook({ workspace, skills }: Pick<Workbench, 'workspace' | 'skills'>): Promise<PromptBook> {
  const { journal } = workspace
  const heads = await workspace.collection<Head>('prompts')
  const oneAtATime = pLimit(1)
  const usersNames = (): string[] => [...heads.items].flatMap(([name, { isOwn }]) => (isOwn ? [] : name)).sort()

  function headOf(name: string): Head {
    const log = `prompt-${randomId()}`
    return heads.items.get(name) ?? { log, isOwn: true, inUse: 0, text: null, versions: [], switches: [] }
  }

  function promptOf(name: string, own?: OwnPrompt): Prompt {
    const { inUse, versions, switches } = headOf(name)
    if (!own) return { name, own, inUse, versions, switches }
    const hash = hashOf(tidy(own.text))
    const builtIn: Version = { ...BLANK, version: 0, origin: 'built-in', hash, base: hash }
    return { name, own, inUse, versions: [builtIn, ...versions], switches }
  }

  /** The versions of a skill whose file has gone are kept, and show again when it is back. */
  async function find(name: string): Promise<Prompt | undefined> {
    if (heads.items.get(name)?.isOwn === false) return promptOf(name)
    const own = ownPrompts(name.startsWith(promptNameOfSkill('')) ? await skills() : []).find(
      (one) => one.name === name,
    )
    return own && promptOf(name, own)
  }

  async function get(name: string): Promise<Prompt> {
    const prompt = await find(name)
    if (prompt) return prompt
    throw new Refusal('absent', `there is no prompt ${excerpt(name)}`, '/prompts and `tracehound prompts` list them.')
  }

  async function textOf({ name, own, versions }: Prompt, hash: string): Promise<string> {
    if (own && hash === versions[0]?.hash) return own.text
    const text = await journal.readFile(headOf(name).log, hash)
    if (text === null) throw new Refusal('absent', `${name} has been deleted`, 'Save it again.')
    return text
  }

  async function create(name: string, text: string, version: Version): Promise<Saved> {
    vetName(name)
    if (usersNames().length >= LIMITS.prompts)
      throw new Refusal('conflict', `there are ${LIMITS.prompts} prompts, which is the limit`, 'Delete one first.')
    const head = { ...headOf(name), isOwn: false, inUse: 1, text, versions: [version] }
    await journal.saveFile(head.log, version.hash, text)
    await heads.put(name, head)
    return { name, version: 1, isNew: true, inUse: 1 }
  }

  async function save(name: string, { text: given, parent: named, ...about }: Draft): Promise<Saved> {
    const prompt = await (named === undefined ? find(name) : get(name))
    const text = tidy(given)
    vetText(text, prompt?.own)
    const head = headOf(name)
    const hash = hashOf(text)
    const next = { ...BLANK, ...about, version: head.versions.length + 1, savedAt: Date.now(), hash, base: null }
    if (!prompt) return create(name, text, next)

    const { own, inUse } = prompt
    const { version: parent, base } = versionOf(prompt, named ?? inUse)
    const same = prompt.versions.find((one) => one.hash === hash)
    const saved = { name, version: (same ?? next).version, isNew: !same, inUse }
    // To save a text again on top of version 0 says that it stands, whatever has changed in the built-in one.
    if (same && (named !== 0 || same.base === base)) return saved
    if (!same && head.versions.length >= LIMITS.versions)
      throw new Refusal('conflict', `${name} has ${LIMITS.versions} versions, which is the limit`, 'Save it anew.')
    if (own && base && !head.versions.some((one) => one.base === base)) await journal.saveFile(head.log, base, own.text)
    if (!same) await journal.saveFile(head.log, hash, text)
    const versions = same
      ? head.versions.with(same.version - 1, { ...same, base })
      : [...head.versions, { ...next, parent, base }]
    await heads.put(name, { ...head, versions })
    return saved
  }

  const use: PromptBook['use'] = async (name, { version, from }, user) => {
    const prompt = await get(name)
    const { inUse, own, switches } = prompt
    if (from !== undefined && from !== inUse)
      throw new Refusal('conflict', `version ${inUse} of ${name} is in use now, not ${from}`, 'Look at it again first.')
    const to = version === 'previous' ? previousOf(switches) : version
    if (to === null) throw new Refusal('conflict', `${name} has no switch to go back on`, 'Name the version to use.')
    if (to === inUse) return prompt
    const text = await textOf(prompt, versionOf(prompt, to).hash)
    vetText(text, own)
    const done = { from: inUse, to, at: Date.now(), user, isBack: version === 'previous' }
    const latest = [...switches, done].slice(-LIMITS.switches)
    await heads.put(name, { ...headOf(name), inUse: to, text: to === 0 ? null : text, switches: latest })
    return promptOf(name, own)
  }

  return {
    wording(name, builtIn) {
      const head = heads.items.get(name)
      return (head?.isOwn && head.text) || builtIn
    },
    switchedAt: (name) => heads.items.get(name)?.switches.at(-1)?.at ?? 0,
    async all() {
      const own = ownPrompts(await skills())
      return [...usersNames().map((name) => promptOf(name)), ...own.map((one) => promptOf(one.name, one))]
    },
    find,
    get,
    textOf,
    async read(name, wanted) {
      const prompt = await get(name)
      const { version, hash } = versionOf(prompt, wanted ?? prompt.inUse)
      return { name, version, text: await textOf(prompt, hash) }
    },
    save: (name, draft) => oneAtATime(save, name, draft),
    setProposal: (name, version, proposal) =>
      oneAtATime(async () => {
        const head = heads.items.get(name)
        const versions = head?.versions.map((one) => (one.version === version ? { ...one, proposal } : one))
        if (head && versions) await heads.put(name, { ...head, versions })
      }),
    use: (name, choice, user) => oneAtATime(use, name, choice, user),
    remove: (name) =>
      oneAtATime(async () => {
        if ((await get(name)).own)
          throw new Refusal('invalid', `${name} is one of Tracehound's own prompts`, 'Use version 0 instead.')
        const { log } = headOf(name)
        await heads.remove(name)
        await journal.remove(log)
      }),
  }
}
