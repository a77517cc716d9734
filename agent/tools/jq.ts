import { createRequire } from 'node:module'
import { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import { decodeJson, type Json, parseJson } from '../../store/json.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { looksLikeJson, textOfHandle } from './handles.ts'
import { JQ_WORKER, type JqOutcome } from './jq-worker.ts'
import { inWorker } from './worker.ts'

export const JQ_LIMITS = { timeMs: 10_000, maxMemory: 200 * 2 ** 20, maxOutput: 2 ** 20 }

const ASK_LESS =
  'Ask for less: count with length, or take a part with .[0:20] or limit(20; …). Avoid endless recursion.'

export function jq({ timeMs, ...limits } = JQ_LIMITS): Tool {
  return defineTool({
    name: 'jq',
    description: 'Runs a jq filter on the whole of a result that came as a preview.',
    input: z.object({ handle: z.string(), filter: z.string().max(4000) }),
    async run({ handle, filter }, context) {
      const text = await textOfHandle(handle, context)
      const library = createRequire(import.meta.url).resolve('jq-wasm/dist/build/jq.js')
      // Plain text is read as one string. The space keeps a filter that begins with a minus from being an option.
      const args = ['-M', '-c', ...(looksLikeJson(text) ? [] : ['-R', '-s']), ` ${filter}`]
      const { exceeded, status, stdout, stderr } = await inWorker<JqOutcome>(
        { source: JQ_WORKER, data: { library, text, args, ...limits }, timeMs, hint: ASK_LESS },
        context.signal,
      )
      if (exceeded)
        throw new ToolError(exceeded === 'memory' ? 'it ran out of memory' : 'its output is too large', ASK_LESS)
      if (status !== 0)
        throw new ToolError(excerpt(stderr, 500) || `jq ended with status ${status}`, hintFor(stderr, text))

      const results = stdout.split('\n').filter(Boolean).map(readLine)
      const [only = null] = results
      return { value: results.length === 1 && only !== null && only !== '' ? only : { count: results.length, results } }
    },
  })
}

/** jq writes a remark in place of what nests too deep. */
function readLine(line: string): Json {
  return /^[[{]/.test(line) ? (decodeJson(line) ?? line) : (parseJson(`[${line}]`) as [Json])[0]
}

function hintFor(error: string, text: string): string {
  if (/compile error/.test(error))
    return 'Mend the filter. Strings take double quotes, and an odd key is written .["a.b"].'
  if (/parse error/.test(error)) return 'This result is not JSON. Use grep.'
  const shape = looksLikeJson(text) ? `It begins ${excerpt(text, 200)}` : 'It is one string.'
  return `The filter starts at the result itself, not at "preview". JSON inside a string needs fromjson. ${shape}`
}
