import type { ReactNode } from 'react'
import type { AlertStatus } from '../../api/types.ts'
import { useAlerts, useTestAlert } from '../data/rules.ts'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { Facts } from '../ui/Facts.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure, Loaded } from '../ui/states.tsx'
import { Deliveries } from './Deliveries.tsx'

// biome-ignore lint/suspicious/noTemplateCurlyInString: this is the config file's way to name a variable
const EXAMPLE = 'alerts:\n  - type: slack\n    url: ${SLACK_WEBHOOK_URL}'

export function Alerts(): ReactNode {
  const query = useAlerts()
  const test = useTestAlert()
  const send = (
    <Button disabled={!query.data?.targets.length || test.isPending} onClick={() => test.mutate()}>
      {test.isPending ? 'Sending…' : 'Send a test alert'}
    </Button>
  )
  return (
    <div id="alerts" className="alerts">
      <Section title="Alerts" note="Targets are set in tracehound.yaml" actions={send}>
        <Failure error={test.error} />
        {test.data?.map(({ target, error }) => (
          <p key={target} className="notice" data-tone={error ? 'high' : 'good'} role="status">
            {error ? `The test alert did not reach ${target}: ${error}.` : `The test alert reached ${target}.`}
          </p>
        ))}
        <Loaded query={query}>{({ targets }) => <Targets targets={targets} />}</Loaded>
      </Section>
      {query.data && query.data.targets.length + query.data.deliveries.length > 0 && (
        <Deliveries deliveries={query.data.deliveries} />
      )}
    </div>
  )
}

function Targets({ targets }: Pick<AlertStatus, 'targets'>): ReactNode {
  if (targets.length === 0) {
    return (
      <>
        <p className="muted">
          No target is set, so nobody is told when an issue is new, regresses or spikes, or when a loop is running. Add
          Slack or a signed webhook:
        </p>
        <pre className="code-block">{EXAMPLE}</pre>
      </>
    )
  }
  return (
    <ul className="rows" aria-label="Targets">
      {targets.map(({ name, type, project, minSeverity, events }) => (
        <li key={name}>
          <strong>{name}</strong>
          <Badge>{type}</Badge>
          <Facts facts={{ Project: project ?? 'all', 'From severity': minSeverity, Events: events.join(', ') }} />
        </li>
      ))}
    </ul>
  )
}
