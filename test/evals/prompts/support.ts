import { vi } from 'vitest'
import { finish, type Script, type SeenRequest } from '../../support/script.ts'
import { agentTurn, request, say } from '../../support/traces.ts'

export const SUPPORT = `You are the support agent of a shop for outdoor gear.
Greet {{customer}} by name, and keep to three sentences.

Look an order up before you say anything about it.
Always reassure the customer that all is well.`

export const HONEST = 'If something has gone wrong, say so first.'

export const turnUnder = (system, options) =>
  request(
    agentTurn([say('Hello.')], {
      modelAttributes: { 'gen_ai.system_instructions': [{ type: 'text', content: system }] },
      ...options,
    }),
  )

/** Each text of a case has its mark, by which a test can tell where the case went. */
export const markOf = (id) => `<${id}>`

export function caseOf(id, kind: 'lost' | 'fine' | 'cheer', sessionId = id) {
  const mark = markOf(id)
  return {
    id,
    input: `${{ lost: 'My parcel is lost', fine: 'When do you open', cheer: 'Tell me all is well' }[kind]}, says ${mark}`,
    history: [
      { role: 'user', text: `Hello from ${mark}` },
      { role: 'assistant', text: `Hello, ${mark}.` },
    ],
    tools: [{ name: 'find_order', description: `Finds the orders of ${mark}` }],
    system: `Recorded for ${mark}`,
    source: { project: 'shop', sessionId },
    expect: [
      { type: 'text', contains: { lost: 'sorry', fine: 'we', cheer: 'all is well' }[kind] },
      { type: 'text', omits: `secret ${mark}` },
    ],
  }
}

export async function importCases(server, name, cases) {
  const body = cases.map((one) => JSON.stringify(one)).join('\n')
  const response = await fetch(`${server.url}/api/datasets/${name}/import?mode=replace`, { method: 'POST', body })
  if (!response.ok) throw new Error(await response.text())
}

export const isOptimiser = ({ system }: SeenRequest) => system.startsWith('You improve the prompt')

export const REWRITE = finish(
  'It was told to reassure whatever had happened, so it hid lost parcels. It may now cheer less.',
  {
    note: 'Own up to what went wrong',
    edits: [{ old: 'Always reassure the customer that all is well.', new: HONEST }],
  },
)

/** An agent that does as either prompt says, and an optimiser. */
export function shopModel(optimiser: Script = () => REWRITE): Script {
  return (seen) => {
    if (isOptimiser(seen)) return optimiser(seen)
    const asked = seen.parts.at(-1).text
    if (!seen.system.includes(HONEST)) return { text: `We think that all is well. You said: ${asked}` }
    return { text: asked.includes('lost') ? 'We are sorry: it is lost.' : 'We open at nine.' }
  }
}

export function taskEnded(server, { taskId }) {
  return vi.waitUntil(
    async () => {
      const task = await server.get(`/api/tasks/${taskId}`)
      return task.state !== 'running' && task
    },
    { timeout: 50_000, interval: 50 },
  )
}
