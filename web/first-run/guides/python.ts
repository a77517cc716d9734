import { addressStep, type Guide, type Language } from './guide.ts'
import { ANTHROPIC, type Framework, LANGGRAPH, OPENAI, OPENAI_AGENTS, PYDANTIC_AI } from './python-frameworks.ts'

function guideTo(framework: Framework, origin: string): Guide {
  const { id, name, packages, providerFrom, imports, instrument, note, key, agent } = framework
  const allImports = [
    'from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter',
    'from opentelemetry.sdk.resources import Resource',
    'from opentelemetry.sdk.trace.export import BatchSpanProcessor',
    `from ${providerFrom} import TracerProvider`,
    imports,
  ]
  const tracing = `${allImports.sort().join('\n')}

resource = Resource.create({"service.name": "my-agent"})  # Names the project.
provider = TracerProvider(resource=resource)
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))

${instrument}`
  return {
    id,
    name,
    steps: [
      { title: 'Install', code: `pip install opentelemetry-sdk opentelemetry-exporter-otlp-proto-http ${packages}` },
      { title: 'Export its traces', note: 'Import this before your agent runs.', file: 'tracing.py', code: tracing },
      addressStep(origin),
      {
        title: 'Run your agent, or this one',
        note: `${note} Set \`${key}\`, and run \`python agent.py\`.`,
        file: 'agent.py',
        code: agent,
      },
    ],
  }
}

export const python: Language = {
  id: 'python',
  name: 'Python',
  guides: (origin) => [
    guideTo(OPENAI, origin),
    ...[ANTHROPIC, LANGGRAPH, OPENAI_AGENTS, PYDANTIC_AI].map((framework) => guideTo(framework, origin)),
  ],
}
