import { z } from 'zod'
import { Refusal } from '../../agent/refusal.ts'
import { ASSISTANT_PROMPT_NAME, promptNameOfSkill } from '../../agent/wording.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { randomId } from '../../store/ids.ts'
import { privacyOf } from '../admins-only.ts'
import { type Case, familyOf } from '../case.ts'
import { describeCheck } from '../checks/words.ts'
import type { Datasets } from '../datasets/index.ts'
import type { Evaluators } from '../evaluators/index.ts'
import type { Prompts } from '../prompts/index.ts'
import type { Replayer } from '../replay/index.ts'
import type { Workbench } from '../workbench.ts'
import { type Design, designSchema, type Experiment, LIMITS } from './experiment.ts'
import type { Trying } from './trial.ts'

export interface Parts {
  datasets: Datasets
  replayer: Replayer
  prompts: Prompts
  evaluators: Evaluators
}

/** A design with all pinned that could change while it runs. */
export interface Plan {
  experiment: Experiment
  cases: Case[]
  /** One for each variant. */
  tryings: Trying[]
}

type Asked = z.output<typeof designSchema>
type Variant = Experiment['variants'][number]

/** It stores nothing and calls no model. It rejects with a `Refusal` for a design that cannot be run. */
export async function planFor(bench: Workbench, parts: Parts, design: Design): Promise<Plan> {
  const { data: asked, error } = designSchema.safeParse(design)
  if (error) throw new Refusal('invalid', 'that is no experiment', z.prettifyError(error))
  const { version, cases } = await casesFor(parts.datasets, asked)
  const total = cases.length * asked.variants.length * asked.repeats
  if (total > LIMITS.trials) {
    const message = `that is ${formatCount(total, 'trial')}, and the limit is ${formatCount(LIMITS.trials)}`
    throw new Refusal('invalid', message, 'Take fewer cases, variants or repeats.')
  }
  const evaluators = [...new Set(asked.evaluators)].map((name) => parts.evaluators.read(name))
  const ownJudges = cases.flatMap(({ expect }) => expect.filter(({ type }) => type === 'judge'))
  if (ownJudges.length > 0 || evaluators.some(({ check }) => check.type === 'judge')) vetJudge(bench)
  const pinned = await Promise.all(asked.variants.map((variant) => pin(bench, parts, variant, asked.variants)))
  const names = namesFor(pinned, asked.variants)
  const checks = evaluators.map(({ name, check }) => ({ name, check }))
  return {
    cases,
    tryings: pinned.map(({ target, prompt, text }) => ({
      target,
      prompt: prompt ? { name: prompt.name, text } : undefined,
      checks,
    })),
    experiment: {
      experimentId: randomId(),
      name: asked.name ?? excerpt(names.join(' vs '), 100),
      dataset: asked.dataset,
      version,
      cases: cases.length,
      families: new Set(cases.map(familyOf)).size,
      variants: pinned.map(({ target, prompt }, at) => ({ name: names[at] ?? '', target, prompt })),
      evaluators: evaluators.map(({ name, version }) => ({ name, version })),
      unaligned: [
        ...evaluators.flatMap(({ name, isAligned }) => (isAligned === false ? name : [])),
        // A rubric that is written into a case has no labels to be held to.
        ...[...new Set(ownJudges.map(describeCheck))].slice(0, 3),
      ],
      repeats: asked.repeats,
      concurrency: asked.concurrency,
      state: 'running',
      note: '',
      total,
      done: 0,
      errors: 0,
      startedAt: Date.now(),
      endedAt: null,
      ...privacyOf(
        cases,
        pinned.map(({ target }) => target),
      ),
    },
  }
}

async function casesFor(datasets: Datasets, asked: Asked): Promise<{ version: number; cases: Case[] }> {
  const { name, version, cases } = await datasets.read(asked.dataset, asked.version)
  if (cases.length === 0) throw new Refusal('conflict', `${name} has no cases`, 'Add some to it first.')
  const there = new Set(cases.map(({ id }) => id))
  const wanted = new Set(asked.caseIds ?? there)
  const absent = [...wanted].find((id) => !there.has(id))
  if (absent !== undefined)
    throw new Refusal('absent', `version ${version} of ${name} has no case ${excerpt(absent)}`, 'Leave that id out.')
  return { version, cases: cases.filter(({ id }) => wanted.has(id)) }
}

function vetJudge({ models }: Workbench): void {
  if (models.providerFor('judge')) return
  const problem = models.status().problem ?? 'a judge is among the checks, and no model is set for it'
  throw new Refusal('conflict', problem, 'Start the server with a model, or leave the judge out.')
}

type Pinned = Omit<Variant, 'name'> & { text: string }

async function pin(
  { models }: Workbench,
  { replayer, prompts }: Parts,
  { target: given, prompt: named }: Asked['variants'][number],
  all: Asked['variants'],
): Promise<Pinned> {
  replayer.vet(given)
  const target =
    given.type === 'http' ? given : { ...given, model: given.model ?? models.status().models.chat ?? undefined }
  const isAssistant = given.type === 'assistant'
  if (named?.text !== undefined) {
    const name = named.name ?? (isAssistant ? ASSISTANT_PROMPT_NAME : 'prompt')
    return { target, prompt: { name, version: null }, text: named.text }
  }
  if (!named && !isAssistant) return { target, prompt: null, text: '' }
  // Left alone, the assistant takes the version in use of the prompt on trial, which a person may switch meanwhile.
  const skill = all.find(({ prompt }) => prompt?.name?.startsWith(promptNameOfSkill('')))?.prompt?.name
  const { name, version, text } = await prompts.read(named?.name ?? skill ?? ASSISTANT_PROMPT_NAME, named?.version)
  return { target, prompt: { name, version }, text }
}

/** A variant with no name is called by what it changes, and the baseline by the first thing that any of them does. */
function namesFor(pinned: Pinned[], asked: Asked['variants']): string[] {
  const traits = pinned.map(({ target, prompt }) => [
    prompt ? (prompt.version === null ? 'new text' : `${prompt.name} v${prompt.version}`) : 'as recorded',
    target.type === 'http' ? new URL(target.url).host : (target.model?.replace(/^\w+:/, '') ?? ''),
    target.type === 'assistant'
      ? Object.entries(target.settings ?? {})
          .flat()
          .join(' ')
      : '',
  ])
  const names: string[] = []
  for (const [at, own] of traits.entries()) {
    const others = at === 0 ? traits : traits.slice(0, 1)
    const apart = own.filter((trait, kind) => trait && others.some((other) => other[kind] !== trait))
    const wanted = asked[at]?.name ?? ((at === 0 ? apart[0] : apart.join(', ')) || own[0] || '')
    let name = wanted
    for (let copy = 2; names.includes(name); copy++) name = `${wanted} (${copy})`
    names.push(name)
  }
  return names
}
