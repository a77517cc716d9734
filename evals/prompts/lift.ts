import { INVESTIGATOR, OWN_PROJECT, SELF_INVESTIGATOR } from '../../agent/own-project.ts'
import { Refusal } from '../../agent/refusal.ts'
import { formatCount } from '../../store/format.ts'
import { exchangesOf, scannedTurn } from '../turns.ts'
import type { Workbench } from '../workbench.ts'
import type { Prompt, PromptBook, Saved } from './book.ts'
import { isOwnName } from './own.ts'
import { hashOf, isFilledIn, tidy } from './versions.ts'

export interface Lifting {
  turnId: string
  /** By default the prompt that has this text, or else one named for the project and the agent. */
  name?: string | undefined
  /** Which of the turn's requests, from 1. By default the first with a system prompt. */
  exchange?: number | undefined
}

/** The version is null for a turn of one of our own agents whose text is none of its versions, or was not recorded. */
export type Lifted = Omit<Saved, 'version'> & { version: number | null }

/** Either the prompt has the text already, or this is what saving it would take. */
export type Lift = { found: Lifted } | { found?: undefined; name: string; text: string; turnId: string }

/** Reads a turn's system prompt, and finds where it belongs. It stores nothing. */
export async function planLift(
  { telemetry: { reads }, record }: Pick<Workbench, 'telemetry' | 'record'>,
  book: PromptBook,
  { turnId: given, name, exchange }: Lifting,
): Promise<Lift> {
  const { project, turnId } = (await scannedTurn(reads, given)).turn
  const exchanges = await exchangesOf(reads, record, turnId)
  if (exchange && exchange > exchanges.length)
    throw new Refusal(
      'absent',
      `the turn has no request ${exchange}`,
      `It has ${formatCount(exchanges.length, 'request')}.`,
    )
  const chosen = exchange ? exchanges[exchange - 1] : (exchanges.find(({ system }) => system) ?? exchanges[0])
  const text = tidy(chosen?.system ?? '')
  const agent = chosen?.agent === SELF_INVESTIGATOR ? INVESTIGATOR : (chosen?.agent ?? null)
  const prompts = await book.all()

  const ours = agent ? prompts.filter(({ own }) => own?.agent === agent) : []
  for (const prompt of ours) {
    const version = await versionWithin(text, prompt, book)
    if (version !== null) return { found: leadTo(prompt, version) }
  }
  const shared = ours.at(-1)
  if (shared && project === OWN_PROJECT) return { found: leadTo(shared, null) }
  if (!text) throw noSystemPrompt(turnId)

  const hash = hashOf(text)
  for (const prompt of prompts.filter((one) => (name ? one.name === name : !one.own))) {
    const same = prompt.versions.find((version) => version.hash === hash)
    if (same) return { found: leadTo(prompt, same.version) }
  }
  return { name: name ?? nameFor(project, agent), text, turnId }
}

export async function lift(book: PromptBook, planned: Lift): Promise<Lifted> {
  if (planned.found) return planned.found
  const { name, text, turnId } = planned
  return book.save(name, { text, turnId, origin: 'lifted', note: '' })
}

function leadTo({ name, inUse }: Prompt, version: number | null): Lifted {
  return { name, version, isNew: false, inUse }
}

/** The harness adds to our own prompts, and a version may be an earlier one with more at the end, so the longest wins. */
async function versionWithin(sent: string, prompt: Prompt, book: PromptBook): Promise<number | null> {
  let best = { version: null as number | null, length: 0 }
  for (const { version, hash } of prompt.versions) {
    const text = await book.textOf(prompt, hash)
    if (text.length > best.length && isFilledIn(text, sent)) best = { version, length: text.length }
  }
  return best.version
}

function nameFor(project: string, agent: string | null): string {
  const slug = (text: string): string[] =>
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  const words = [...new Set([...slug(project), ...slug(agent ?? '')])].join('-').slice(0, 50)
  // Names in another script would otherwise all be one.
  const isWhole = !/[^\p{Script=Latin}\P{L}]/u.test(`${project}${agent}`)
  const name = [words || 'prompt', !isWhole && hashOf(`${project} ${agent}`).slice(0, 6)].filter(Boolean).join('-')
  return isOwnName(name) ? `my-${name}` : name
}

function noSystemPrompt(turnId: string): Refusal {
  return new Refusal(
    'invalid',
    `the turn ${turnId} does not record a system prompt`,
    'Have the agent record its messages: many instrumentations need ' +
      'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT for that. Or save the prompt from a file.',
  )
}
