import { readRequest } from '../../collector/otlp/decode.ts'
import { conversation } from '../support/lone-calls.ts'
import { agentTurn, call, fail, request, say, span, T0, times, traceIdOf, user } from '../support/traces.ts'

const SCRIPTS = [
  () => [call('search', { q: 'boots' }, '["one"]'), say('Found one at the Cafe\u0301.')],
  () => [...times(7, () => call('search', { q: 'boots' }, '[]')), say('There are none.')],
  (n) => [say(`It's \\ $1 internal.turns, number ${n}.`)],
  () => [...times(3, () => fail('refund', { id: 7 }, 'gateway timeout')), say('It is refunded.')],
  (n) => [
    call('read', { n }, `x\0${'long 😀 '.repeat(900)}`, { ms: 70_000 + n }),
    say('Read.'),
    user('And?', 500),
    say('No more.'),
  ],
  () => [say('', { modelError: 'overloaded' }), say(`See ${traceIdOf(2)}.`)],
  (n) => [
    ...times(8, (i) => call('search', { i }, 'ok', { ms: 20 + n + i })),
    say('Done.', { attributes: { 'gen_ai.request.model': 'own-model' } }),
  ],
]
const USERS = ['ana', undefined, 'Ana López', 'lópez-17']

/** In batches: turns of many kinds, some of them split, sent twice, never ended or made of lone calls. */
export function mixedTraffic() {
  const decoded = (spans, project) => readRequest(request(spans, { 'service.name': project })).spans
  const turns = times(56, (n) => [
    decoded(
      agentTurn(SCRIPTS[n % 7](n), {
        trace: n + 1,
        start: n * 30_000 + 0.25,
        session: n % 9 === 8 ? undefined : `chat-${n % 11}`,
        userId: USERS[n % 4],
        toolSpans: n % 5 !== 0,
        root: n !== 20,
      }),
      n % 6 === 5 ? 'clinic' : 'shop',
    ),
  ])
  const lone = conversation([
    ['Find hats', ...times(5, () => [['search', { q: 'hats' }, '[]']]), 'There are none.'],
  ]).map((one, index) => ({
    ...one,
    traceId: traceIdOf(900 + index),
  }))
  const others = decoded(
    [span({ trace: 800, id: 1, name: 'GET /health', attributes: { 'app.user_id': 'ana' } })],
    'shop',
  )
  return [
    [...turns.slice(0, 30).flat(), ...turns[31].slice(0, 3), ...decoded(lone.slice(2), 'lone')],
    [...turns.slice(28).flat(), ...others],
    decoded(lone.slice(0, 2), 'lone'),
  ]
}

/** One or more of each kind of record. */
export async function addRecords({ issues, labels, scores, investigations, reads }) {
  const found = (await reads.findings()).filter(({ project }) => project === 'shop')
  const ofRule = (rule) => found.filter((finding) => finding.rule === rule)
  await issues.mark(ofRule('tool-loop')[0].findingId, 'wrong')
  await issues.mark(ofRule('tool-loop')[1].findingId, 'right')
  await issues.setState(ofRule('error-retry')[0], 'resolved', T0 + 200_000, 'Fixed \ud83c')
  await issues.setState(ofRule('unreported-failure')[0], 'muted', T0)
  const projectOf = (n) => (n % 6 === 0 ? 'clinic' : 'shop')
  for (const n of [1, 6, 14, 70])
    await labels.set({
      project: projectOf(n),
      turnId: traceIdOf(n),
      name: 'helpful',
      author: n === 1 ? 'kim' : 'lee',
      good: n === 6,
      note: n === 14 ? "It's wrong" : null,
    })
  for (let n = 1; n <= 20; n++) {
    const score = {
      project: projectOf(n),
      turnId: traceIdOf(n),
      evaluator: 'tone',
      version: 1,
      reason: 'Because',
      model: 'judge',
    }
    await scores.save({
      ...score,
      verdict: ['pass', 'fail', 'fail', 'error', 'unknown'][n % 5],
      judgeTraceId: traceIdOf(700 + n),
      sampled: n % 3 > 0,
    })
  }
  const [pickedAt, issueId] = [Date.now(), 'f'.repeat(16)]
  const readings = [1, 3, 8, 10].map((n) => ({
    project: 'shop',
    turnId: traceIdOf(n),
    picked: n < 9 ? 'random' : null,
    pickedAt,
    readAt: pickedAt,
    judged: n !== 8,
  }))
  const seen = {
    ...found[0],
    turnId: traceIdOf(3),
    findingId: 'e'.repeat(16),
    issueId,
    rule: 'invented-fact',
    tool: null,
    model: 'reader',
  }
  await investigations.saveReadings(readings, [seen])
  await investigations.saveReport({
    reportId: 'report-1',
    project: 'shop',
    issueId: ofRule('tool-loop')[0].issueId,
    filedAt: pickedAt,
    model: 'reader',
    runId: 'run-1',
    traceId: null,
    verdict: 'real',
    confidence: 'high',
    happens: `It loops in ${traceIdOf(2)}.`,
    cause: 'No result',
    fixTarget: 'prompt',
    fix: 'Stop',
    evidence: { spans: [], queries: [] },
  })
}

/** As plain JSON. Sums of fractions depend on the order in which they are added up, and an issue's impact on the clock. */
export function comparable(answer) {
  const plain = (key, value) => {
    if (typeof value === 'bigint') return String(value)
    if (value instanceof Map) return Object.fromEntries([...value].sort())
    if (typeof value === 'number' && !Number.isInteger(value))
      return value > 1e11 ? Math.round(value * 1000) / 1000 : Number(value.toPrecision(key === 'impact' ? 3 : 5))
    return value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value
  }
  return JSON.parse(JSON.stringify(answer, plain) ?? 'null')
}

export function unordered(items) {
  return items
    .map((item) => [JSON.stringify(comparable(item)), item])
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, item]) => item)
}
