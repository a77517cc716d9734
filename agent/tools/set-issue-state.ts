import { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import type { Issues } from '../../store/issues.ts'
import { defineTool, type Tool } from '../harness/tool.ts'
import { findIssue } from './issues.ts'

const VERBS = { resolved: 'Resolve', muted: 'Mute', open: 'Reopen' } as const

export function setIssueState(issues: Issues): Tool {
  return defineTool({
    name: 'set_issue_state',
    description: 'Resolves, mutes or reopens an issue, once the person approves.',
    input: z.object({
      issue_id: z.string(),
      state: z.enum(['resolved', 'muted', 'open']),
      reason: z.string().trim().max(1000).optional().describe("The person's own, if they gave one"),
    }),
    async approval({ issue_id, state, reason }) {
      const { title, project, issueId } = await findIssue(issues, issue_id)
      return `${VERBS[state]} the issue "${excerpt(title, 300)}" (${issueId}) in ${excerpt(project)}${reason ? `\nReason: ${excerpt(reason, 1000)}` : ''}`
    },
    async run({ issue_id, state, reason }) {
      const before = await findIssue(issues, issue_id)
      await issues.setState(before, state, Date.now(), reason && excerpt(reason, 1000))
      const after = await findIssue(issues, issue_id)
      return { value: { issue_id: after.issueId, title: after.title, was: before.state, state: after.state } }
    },
  })
}
