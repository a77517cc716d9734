import type { Rulebook } from '../../rules/rulebook.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { citationChecker, type HasPage } from '../citations.ts'
import type { Agent } from '../harness/agent.ts'
import { ASSISTANT } from '../own-project.ts'
import { describeViews } from '../tools/schema.ts'
import { promptNameOfSkill, type Wording } from '../wording.ts'
import { instructionsFor } from './instructions.ts'

export interface AssistantParts extends Pick<Agent, 'provider' | 'tools' | 'skills' | 'settings'> {
  telemetry: Telemetry
  rulebook: Rulebook
  wording: Wording
  hasPage: HasPage
}

/** The same for a chat and for a replay, so that a replay tests what people get. */
export async function assistantAgent({
  telemetry,
  rulebook,
  wording,
  skills,
  ...parts
}: AssistantParts): Promise<Agent> {
  const { provider, tools, settings } = parts
  return {
    name: ASSISTANT,
    instructions: instructionsFor(await describeViews(telemetry.sql), wording),
    provider,
    tools,
    skills: skills.map((skill) => ({
      ...skill,
      instructions: wording(promptNameOfSkill(skill.name), skill.instructions),
    })),
    settings,
    wording,
    citationsIn: citationChecker(
      telemetry.reads,
      () => rulebook.current().entries.map(({ rule }) => rule.id),
      parts.hasPage,
    ),
  }
}
