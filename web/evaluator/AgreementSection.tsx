import { Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Agreement, type Evaluator, useStartAligning, useStartScoring } from '../data/evaluators.ts'
import { StandingBadge } from '../evaluators/parts.tsx'
import { Button } from '../ui/Button.tsx'
import { formatCount, formatPercent, NOTHING } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Failure } from '../ui/states.tsx'
import { formatKappa } from './words.ts'

export function AgreementSection({ evaluator, agreement }: { evaluator: Evaluator; agreement: Agreement }): ReactNode {
  const { name, shown, inUse, model, task } = evaluator
  const { standing, summary, confusion, kappa, unscored, tooFewToAlign } = agreement
  const { bothPass, bothFail, missed, falseAlarms } = confusion
  const [scoring, aligning] = [useStartScoring(name), useStartAligning(name)]
  const canStart = model !== null && task?.state !== 'running' && !scoring.isPending && !aligning.isPending
  const counted = bothPass + bothFail + missed + falseAlarms
  const actions = (
    <div className="actions">
      {unscored > 0 && (
        <Button
          forAdmins
          disabled={!canStart}
          onClick={() => scoring.mutate({ turns: 'labelled', version: shown.version })}
        >
          Judge {formatCount(unscored, 'labelled turn')}
        </Button>
      )}
      {shown.version === inUse && (
        <Button
          forAdmins
          disabled={!canStart || tooFewToAlign !== null}
          title={tooFewToAlign ?? `${model} revises the rubric on half of the labels, from the daily budget`}
          onClick={() => aligning.mutate()}
        >
          <Sparkles size={14} />
          Align
        </Button>
      )}
    </div>
  )
  const among = (part: number, rest: number): string => (part + rest > 0 ? `${part} of ${part + rest}` : NOTHING)
  return (
    <Section title="Agreement with people" note={shown.heldOutOnly && 'On the held-out labels only'} actions={actions}>
      <Failure error={scoring.error ?? aligning.error} />
      <p className="evaluator-line">
        <StandingBadge standing={standing} /> {summary}
      </p>
      {counted > 0 && (
        <div className="agreement">
          <Confusion confusion={confusion} />
          <dl>
            <dt>Cohen's kappa, with its 95% interval</dt>
            <dd>{kappa ? formatKappa(kappa) : 'None, as all verdicts are the same'}</dd>
            <dt>People's failures that it caught</dt>
            <dd>{among(bothFail, missed)}</dd>
            <dt>People's passes that it passed</dt>
            <dd>{among(bothPass, falseAlarms)}</dd>
          </dl>
        </div>
      )}
      {counted > 0 && (
        <Caveats evaluator={evaluator} agreement={agreement} share={(bothFail + falseAlarms) / counted} />
      )}
    </Section>
  )
}

function Confusion({ confusion }: Pick<Agreement, 'confusion'>): ReactNode {
  const cell = (count: number, tone: string): ReactNode => (
    <td data-tone={count > 0 ? tone : 'neutral'}>{formatCount(count)}</td>
  )
  return (
    <table aria-label="Confusion matrix">
      <thead>
        <tr>
          <td />
          <th scope="col">Judge: pass</th>
          <th scope="col">Judge: fail</th>
        </tr>
      </thead>
      <tbody>
        <tr>
          <th scope="row">People: pass</th>
          {cell(confusion.bothPass, 'good')}
          {cell(confusion.falseAlarms, 'high')}
        </tr>
        <tr>
          <th scope="row">People: fail</th>
          {cell(confusion.missed, 'high')}
          {cell(confusion.bothFail, 'good')}
        </tr>
      </tbody>
    </table>
  )
}

/** `share` is that of the counted turns which the judge fails. */
function Caveats(props: { evaluator: Evaluator; agreement: Agreement; share: number }): ReactNode {
  const { rates } = props.evaluator
  const { tied, tooFewToAlign } = props.agreement
  const inTraffic = rates.passRate ? `, against ${formatPercent(1 - rates.passRate.value)} of the traffic` : ''
  const sentences = [
    `The judge fails ${formatPercent(props.share)} of these turns${inTraffic}. The queue favours likely failures, so ` +
      'on traffic expect a lower kappa, and a larger share of the failures missed.',
    tied > 0 && `People are evenly split on ${formatCount(tied, 'turn')}, which are left out.`,
    tooFewToAlign && `${tooFewToAlign}.`,
  ]
  return <p className="muted">{sentences.filter(Boolean).join(' ')}</p>
}
