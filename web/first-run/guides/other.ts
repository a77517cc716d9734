import type { Language } from './guide.ts'

export const other: Language = {
  id: 'other',
  name: 'Other',
  guides: (origin) => [
    {
      id: 'opentelemetry',
      name: 'Any OpenTelemetry exporter',
      steps: [
        {
          title: 'Set these where your agent runs',
          note: 'The common conventions are read as they are, from spans and from logs: docs/senders.md lists them. The service name names the project, and turns with one `session.id` or `gen_ai.conversation.id` attribute make a session.',
          code: `export OTEL_EXPORTER_OTLP_ENDPOINT=${origin}
export OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf
export OTEL_SERVICE_NAME=my-agent`,
        },
      ],
    },
    {
      id: 'file',
      name: 'Import a file',
      steps: [
        {
          title: 'Import files or folders',
          note: "OTLP as JSON, JSON Lines or protobuf, or the JSON of Tempo or Jaeger, gzipped or not. Imports send no alerts. `npm link` in Tracehound's folder puts the command on your path.",
          code: `tracehound import traces/ --server ${origin}`,
        },
        {
          title: 'Or post one OTLP/JSON request',
          code: `curl ${origin}/api/import -H 'Content-Type: application/json' --data-binary @trace.json`,
        },
      ],
    },
  ],
}
