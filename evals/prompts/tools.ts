import { z } from 'zod'
import { definePlannedTool } from '../../agent/harness/planned-tool.ts'
import { defineTool, type Tool, ToolError, type ToolResult } from '../../agent/harness/tool.ts'
import { excerpt } from '../../store/format.ts'
import type { Json } from '../../store/json.ts'
import { type Draft, type PromptBook, versionOf } from './book.ts'
import { applyEdits, editsSchema } from './edits.ts'
import { type Lift, type Lifted, type Lifting, lift } from './lift.ts'
import { patchOf } from './patch.ts'
import { compareVersions, pageOf, summaryOf } from './summary.ts'
import { previousOf, tidy } from './versions.ts'
import { vetName, vetText } from './vet.ts'

const name = z.string().trim()
const number = z.int().min(0)
const MOST_VERSIONS = 10
const MOST_SHOWN = 30_000

function shown(text: string): string {
  return text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}\n… The rest is too long to show here.` : text
}

function told({ name, version, isNew, inUse }: Lifted): ToolResult {
  return { value: { name, version, is_new: isNew, version_in_use: inUse, page: pageOf(name, version) } }
}

export function promptTools(book: PromptBook, planLift: (lifting: Lifting) => Promise<Lift>): Tool[] {
  return [readTool(book, planLift), saveTool(book), liftTool(book, planLift), switchTool(book)]
}

function readTool(book: PromptBook, planLift: (lifting: Lifting) => Promise<Lift>): Tool {
  async function read(name: string, wanted: number | undefined, against: number | undefined): Promise<Json> {
    const prompt = await book.get(name)
    const { version, text } = await book.read(name, wanted)
    const versions = prompt.versions.slice(-MOST_VERSIONS).map(({ version, origin, parent, note, proposal }) => {
      return { version, origin, parent, note, ...(proposal && { experiment: proposal.experimentId }) }
    })
    const reasoning = versionOf(prompt, version).proposal?.reasoning
    return {
      name,
      version,
      version_in_use: prompt.inUse,
      going_back_leads_to: previousOf(prompt.switches),
      ...(summaryOf(prompt).isOutdated && { note: 'Version 0 has changed since the one in use was derived from it.' }),
      page: pageOf(name, version),
      latest_versions: versions,
      ...(reasoning && { reasoning }),
      ...(against === undefined
        ? { text }
        : { diff: (await compareVersions(book, name, { from: against, to: version })).patch }),
    }
  }

  return defineTool({
    name: 'prompts',
    description:
      "The stored prompts, yours and your skills among them. With a name, its versions and a version's text. With a turn_id, which prompt that turn had.",
    input: z.object({
      name: name.optional(),
      version: number.optional().describe('By default the one in use'),
      against: number.optional().describe('Gives the diff from this version, and not the text'),
      turn_id: z.string().optional(),
    }),
    async run({ name, version, against, turn_id: turnId }): Promise<ToolResult> {
      if (name) return { value: await read(name, version, against) }
      if (turnId) {
        const { found } = await planLift({ turnId })
        return found ? told(found) : { value: { name: null, note: 'It is not stored. lift_prompt stores it.' } }
      }
      const prompts = (await book.all()).map(summaryOf).map(({ name, kind, description, inUse, latest }) => {
        return { name, version_in_use: inUse, latest, ...(kind === 'agent' && { description }) }
      })
      return { value: { prompts } }
    },
  })
}

function saveTool(book: PromptBook): Tool {
  return definePlannedTool({
    name: 'save_prompt',
    description:
      'Saves a new version of a prompt, or a new prompt, once the person approves. It does not switch to it.',
    input: z.object({
      name,
      note: z.string().trim().min(1).max(500).describe('Why, in a line'),
      parent: number.optional().describe('The version that it changes. By default the one in use'),
      edits: editsSchema.optional(),
      text: z.string().optional().describe('The whole text, in place of edits'),
    }),
    async propose(call) {
      const { name, note, edits } = call
      if (!edits === (call.text === undefined)) throw new ToolError('give either edits or text', 'Prefer edits.')
      const prompt = await (edits || call.parent !== undefined ? book.get(name) : book.find(name))
      const parent = prompt && (await book.read(name, call.parent))
      const text = edits ? applyEdits(parent?.text ?? '', edits) : tidy(call.text ?? '')
      vetText(text, prompt?.own)
      const plan: Draft = { text, note, parent: parent?.version, origin: 'assistant' }
      if (!parent) {
        vetName(name)
        return { action: shown(`Save the new prompt ${name}\nNote: ${excerpt(note, 500)}\n\n${text}`), plan }
      }
      if (text === parent.text) throw new ToolError(`that is version ${parent.version} as it is`, 'Change something.')
      const patch = patchOf({ label: `version ${parent.version}`, text: parent.text }, { label: 'new version', text })
      const action = `Save a new version of ${name}, without switching to it\nNote: ${excerpt(note, 500)}\n\n${patch}`
      return { action: shown(action), plan }
    },
    run: async (draft, { name }) => told(await book.save(name, draft)),
  })
}

function liftTool(book: PromptBook, planLift: (lifting: Lifting) => Promise<Lift>): Tool {
  return definePlannedTool({
    name: 'lift_prompt',
    description: "Stores a turn's system prompt as a version, once the person approves.",
    input: z.object({ turn_id: z.string(), name: name.optional().describe("By default made from the agent's") }),
    async propose(call) {
      const planned = await planLift({ turnId: call.turn_id, name: call.name })
      if (planned.found) {
        const { name, version, inUse } = planned.found
        throw new ToolError(`it is stored already, as version ${version ?? inUse} of ${name}`, 'Go on with that one.')
      }
      const prompt = await book.find(planned.name)
      if (!prompt) vetName(planned.name)
      vetText(planned.text, prompt?.own)
      const what = prompt
        ? `a new version of ${planned.name}, without switching to it`
        : `the new prompt ${planned.name}`
      const action = `Save the system prompt of the turn ${planned.turnId} as ${what}\n\n${planned.text}`
      return { action: shown(action), plan: planned }
    },
    run: async (planned) => told(await lift(book, planned)),
  })
}

function switchTool(book: PromptBook): Tool {
  return definePlannedTool({
    name: 'switch_prompt',
    description: 'Puts a version in use, or goes back, once the person has seen the diff and approves.',
    input: z.object({
      name,
      version: number.optional(),
      back: z.boolean().optional().describe('Undo the latest switch'),
    }),
    async propose({ name, version, back = false }) {
      if (back === (version !== undefined)) throw new ToolError('give either version or back', 'Leave one out.')
      const { inUse, own, switches } = await book.get(name)
      const to = version ?? previousOf(switches)
      if (to === null) throw new ToolError(`${name} has no switch to go back on`, 'Name a version.')
      if (to === inUse) throw new ToolError(`version ${to} of ${name} is in use already`, 'Tell the person so.')
      const { patch } = await compareVersions(book, name, { from: inUse, to })
      const when = own ? 'from the next turn on' : 'for every agent that fetches it'
      const action = `Switch the prompt ${name} from version ${inUse} ${back ? 'back ' : ''}to ${to}, ${when}\n${patch}`
      return { action: shown(action), plan: { from: inUse } }
    },
    async run({ from }, { name, version = 'previous' as const }) {
      const { inUse, switches } = await book.use(name, { version, from }, 'assistant')
      return { value: { name, version_in_use: inUse, going_back_leads_to: previousOf(switches), page: pageOf(name) } }
    },
  })
}
