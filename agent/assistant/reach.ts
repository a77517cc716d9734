import type { Rulebook } from '../../rules/rulebook.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import type { Skill, Tool } from '../harness/tool.ts'
import { createToolkit, type Toolkit } from '../tools/index.ts'

/** What an agent can see and do on someone's behalf, where that is less than all. */
export interface Reach {
  telemetry: Telemetry
  toolkit: Toolkit
}

/** Tools over just this telemetry, and none that changes anything. */
export function readingReach(telemetry: Telemetry, rulebook: Rulebook): Reach {
  const { dialect, always, onDemand } = createToolkit({ telemetry, rulebook })
  const onlyReads = ({ approval }: Tool): boolean => !approval
  return { telemetry, toolkit: { dialect, always: always.filter(onlyReads), onDemand: onDemand.filter(onlyReads) } }
}

/** Those that need no tool out of reach, each with the reach's tools in place of its own. */
export function skillsWithin({ toolkit }: Reach, skills: Skill[]): Skill[] {
  return skills.flatMap((skill) => {
    const tools = toolkit.onDemand.filter(({ name }) => skill.tools.some((tool) => tool.name === name))
    return tools.length === skill.tools.length ? { ...skill, tools } : []
  })
}
