import { addressStep, type Guide, type Language } from './guide.ts'

interface Framework {
  id: string
  name: string
  packages: string
  imports: string
  instrument: string
  /** OpenInference, which takes several attributes for each message. */
  flattensMessages: boolean
  note: string
  agent: string
}

const VERCEL_AI: Framework = {
  id: 'vercel-ai',
  name: 'Vercel AI SDK',
  packages: 'ai @ai-sdk/otel @ai-sdk/openai zod',
  imports: `import { OpenTelemetry } from '@ai-sdk/otel'
import { registerTelemetry } from 'ai'`,
  instrument: 'registerTelemetry(new OpenTelemetry({ runtimeContext: true }))',
  flattensMessages: false,
  note: 'Each `generateText` or `streamText` is a turn.',
  agent: `import { openai } from '@ai-sdk/openai'
import { generateText, isStepCount, tool } from 'ai'
import { z } from 'zod'

const getWeather = tool({
  inputSchema: z.object({ city: z.string() }),
  execute: ({ city }) => \`Sunny in \${city}\`,
})

const { text } = await generateText({
  model: openai('gpt-5.4-mini'),
  prompt: 'What is the weather in Oslo?',
  tools: { getWeather },
  stopWhen: isStepCount(10),
  runtimeContext: { sessionId: 'chat-1' }, // Turns with one id make a session.
  telemetry: { includeRuntimeContext: { sessionId: true } },
})
console.log(text)`,
}

const OPENAI: Framework = {
  id: 'openai',
  name: 'OpenAI SDK',
  packages: 'openai zod @arizeai/openinference-core @arizeai/openinference-instrumentation-openai',
  imports: `import { OpenAIInstrumentation } from '@arizeai/openinference-instrumentation-openai'
import OpenAI from 'openai'`,
  instrument: 'new OpenAIInstrumentation().manuallyInstrument(OpenAI)',
  flattensMessages: true,
  note: '`traceAgent` makes one turn of the calls inside it, and `traceTool` times a tool.',
  agent: `import { traceAgent, traceTool } from '@arizeai/openinference-core'
import OpenAI from 'openai'
import { zodFunction } from 'openai/helpers/zod'
import { z } from 'zod'

const getWeather = zodFunction({
  name: 'getWeather',
  parameters: z.object({ city: z.string() }),
  function: traceTool(({ city }: { city: string }) => \`Sunny in \${city}\`, { name: 'getWeather' }),
})

function answer(question: string): Promise<string | null> {
  const messages = [{ role: 'user' as const, content: question }]
  return new OpenAI().chat.completions
    .runTools({ model: 'gpt-5.4-mini', messages, tools: [getWeather] })
    .finalContent()
}

const attributes = { 'session.id': 'chat-1' } // Turns with one id make a session.
console.log(await traceAgent(answer, { attributes })('What is the weather in Oslo?'))`,
}

const LANGGRAPH: Framework = {
  id: 'langgraph',
  name: 'LangGraph',
  packages: 'langchain @langchain/core @langchain/openai zod @arizeai/openinference-instrumentation-langchain',
  imports: `import { LangChainInstrumentation } from '@arizeai/openinference-instrumentation-langchain'
import * as callbacks from '@langchain/core/callbacks/manager'`,
  instrument: 'new LangChainInstrumentation().manuallyInstrument(callbacks)',
  flattensMessages: true,
  note: 'Each `invoke` of a graph or a LangChain agent is a turn.',
  agent: `import { createAgent, tool } from 'langchain'
import { z } from 'zod'

const getWeather = tool(({ city }) => \`Sunny in \${city}\`, {
  name: 'getWeather',
  schema: z.object({ city: z.string() }),
})

const agent = createAgent({ model: 'openai:gpt-5.4-mini', tools: [getWeather] })
const { messages } = await agent.invoke(
  { messages: 'What is the weather in Oslo?' },
  { configurable: { thread_id: 'chat-1' } }, // Turns with one id make a session.
)
console.log(messages.at(-1)?.text)`,
}

const MORE_ATTRIBUTES = '\n  spanLimits: { attributeCountLimit: 10_000 }, // The default cuts long chats short.'

function guideTo(framework: Framework, origin: string): Guide {
  const { id, name, packages, imports, instrument, flattensMessages, note, agent } = framework
  const tracing = `import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto'
import { NodeSDK } from '@opentelemetry/sdk-node'
${imports}

const sdk = new NodeSDK({
  serviceName: 'my-agent', // Names the project.
  traceExporter: new OTLPTraceExporter(),${flattensMessages ? MORE_ATTRIBUTES : ''}
  metricReaders: [], // Tracehound keeps no metrics.
  logRecordProcessors: [],
})
sdk.start()
process.once('beforeExit', () => sdk.shutdown()) // A crash skips this, and loses the last spans.

${instrument}`
  return {
    id,
    name,
    steps: [
      {
        title: 'Install',
        code: `npm install @opentelemetry/sdk-node @opentelemetry/exporter-trace-otlp-proto ${packages}`,
      },
      { title: 'Export its traces', note: 'Import this before your agent runs.', file: 'tracing.mts', code: tracing },
      addressStep(origin),
      {
        title: 'Run your agent, or this one',
        note: `${note} Set \`OPENAI_API_KEY\`, and run \`node agent.mts\` with Node 22.18 or later.`,
        file: 'agent.mts',
        code: `import './tracing.mts'\n${agent}`,
      },
    ],
  }
}

export const typescript: Language = {
  id: 'typescript',
  name: 'TypeScript',
  guides: (origin) => [guideTo(VERCEL_AI, origin), guideTo(OPENAI, origin), guideTo(LANGGRAPH, origin)],
}
