import type { ReactNode } from 'react'
import { EmptyState } from '../ui/states.tsx'

export function FirstRun(): ReactNode {
  return (
    <EmptyState
      title={
        <>
          <span className="live-dot" />
          Waiting for the first span
        </>
      }
    >
      <p>Point your agent's OpenTelemetry exporter here. This page updates by itself.</p>
      <pre className="card environment">
        {`OTEL_EXPORTER_OTLP_ENDPOINT=${window.location.origin}\nOTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf`}
      </pre>
      <p>
        No agent at hand? <code>npm run demo</code> runs one.
      </p>
    </EmptyState>
  )
}
