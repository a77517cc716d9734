import { ASSISTANT_PROMPT } from '../../agent/assistant/instructions.ts'
import { FILTER_PROMPT } from '../../agent/filter/model.ts'
import { CHECKPOINT_PROMPT } from '../../agent/harness/checkpoint.ts'
import { MEMORY_PROMPT } from '../../agent/harness/memory.ts'
import type { Skill } from '../../agent/harness/tool.ts'
import { INVESTIGATOR_PROMPT } from '../../agent/investigator/instructions.ts'
import { AIMING } from '../../agent/investigator/jobs/aim.ts'
import { DRAFTING } from '../../agent/investigator/jobs/draft.ts'
import { EXPLAINING } from '../../agent/investigator/jobs/explain.ts'
import { HUNTING, READING } from '../../agent/investigator/jobs/search.ts'
import { ASSISTANT, INVESTIGATOR } from '../../agent/own-project.ts'
import { ASSISTANT_PROMPT_NAME, promptNameOfSkill } from '../../agent/wording.ts'
import { JUDGE_PROMPT } from '../checks/judge.ts'
import { SYNTHESIS_PROMPT } from '../datasets/variations.ts'
import { ALIGN_PROMPT } from '../evaluators/revise.ts'
import { OPTIMISER_PROMPT } from '../optimiser/instructions.ts'

/** A prompt or a skill of our own agents. */
export interface OwnPrompt {
  name: string
  kind: 'agent' | 'skill'
  description: string
  /** Version 0. */
  text: string
  /** Whose system prompt it is part of, by the name in its traces. */
  agent: string | null
}

// A job's prompt stands before the one that all jobs share, so that lifting leads to the job's.
const AGENT_PROMPTS: [name: string, agent: string | null, text: string, description: string][] = [
  [ASSISTANT_PROMPT_NAME, ASSISTANT, ASSISTANT_PROMPT, 'Answers questions in the chat'],
  ['investigator-read', INVESTIGATOR, READING, 'Reads turns for the failures that no rule can see'],
  ['investigator-hunt', INVESTIGATOR, HUNTING, 'Hunts for retry loops and slow turns by SQL'],
  ['investigator-explain', INVESTIGATOR, EXPLAINING, "Writes an issue's cause and fix"],
  ['investigator-draft', INVESTIGATOR, DRAFTING, 'Drafts a rule for an issue that a model found'],
  ['investigator-aim', INVESTIGATOR, AIMING, 'Writes the SQL that picks turns for a watch'],
  ['investigator', INVESTIGATOR, INVESTIGATOR_PROMPT, "What all the investigator's jobs share"],
  ['judge', 'judge', JUDGE_PROMPT, 'Judges a turn by a rubric'],
  ['synthesiser', 'synthesiser', SYNTHESIS_PROMPT, "Writes variations of a dataset's cases"],
  ['optimiser', 'optimiser', OPTIMISER_PROMPT, 'Rewrites a prompt from its failing cases'],
  ['aligner', 'aligner', ALIGN_PROMPT, "Revises a judge's rubric on people's labels"],
  ['filter', 'filter', FILTER_PROMPT, 'Reads the words of a filter that code could not'],
  ['memory', 'memory', MEMORY_PROMPT, 'Keeps the notes on a person who has not written instructions of their own'],
  ['checkpoint', null, CHECKPOINT_PROMPT, 'Sums up a conversation that has grown too long'],
]

export function ownPrompts(skills: Skill[]): OwnPrompt[] {
  return [
    ...AGENT_PROMPTS.map(([name, agent, text, description]): OwnPrompt => {
      return { name, kind: 'agent', description, text, agent }
    }),
    ...skills.map(({ name, description, instructions }): OwnPrompt => {
      return { name: promptNameOfSkill(name), kind: 'skill', description, text: instructions, agent: null }
    }),
  ]
}

/** A user's prompt of such a name would become the instructions of one of our agents. */
export function isOwnName(name: string): boolean {
  return name.startsWith(promptNameOfSkill('')) || AGENT_PROMPTS.some(([own]) => own === name)
}
