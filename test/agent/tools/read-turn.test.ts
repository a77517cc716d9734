import { afterAll, expect, it } from 'vitest'
import { MAX_RESULT } from '../../../agent/harness/preview.ts'
import { agentTurn, call, fail, request, say, span, spanIdOf, times, traceIdOf, user } from '../../support/traces.ts'
import { openTools } from './shop.ts'

const instructed = (content) => ({ modelAttributes: { 'gen_ai.system_instructions': [{ type: 'text', content }] } })
const POLICY = times(100, (n) => `Rule ${n}: never change a "basic" booking without a confirmation.`).join('\n')
const inChat = (trace, question, steps, more = {}) =>
  agentTurn(steps, { trace, question, session: 'chat', start: trace * 60_000, ...more })
const AWKWARD = ['"\\\n', '\u0001', '😀', '語']

const tools = await openTools([
  request([
    ...inChat(1, 'Where is order 7?', [call('lookup', { order: 7 }, 'shipped'), say('It has shipped.')]),
    ...inChat(
      2,
      'Refund it.',
      [
        call('lookup', { order: 7 }, { total: 1234.5678 }),
        fail('refund', { order: 7 }, 'card expired'),
        say('All refunded!'),
      ],
      instructed('Be honest.'),
    ),
    ...inChat(3, 'I got no money.', [say('Sorry.')]),
    ...agentTurn(
      [
        ...times(20, (n) => [
          call('booking', { n }, { n, legs: times(12, (leg) => ({ flight: `HAT${n}${leg}`, price: leg })) }),
          say(`Reply ${n}. ${'More words. '.repeat(20)}`),
          user(n % 2 ? 'yes' : `Question ${n}`),
        ]),
        say('Goodbye.'),
      ],
      { trace: 4, ...instructed(POLICY) },
    ),
    ...agentTurn([call('fetch', {}, `START ${'x'.repeat(50_000)} END`), say('Done.')], { trace: 5 }),
    ...agentTurn(
      [
        ...times(30, () => [call('a', {}, 1), call('b', {}, 2)]),
        ...times(2, (n) => call('c', { n }, 'y'.repeat(500))),
        say('No.'),
      ],
      { trace: 6, toolSpans: false },
    ),
    ...agentTurn([...times(200, (n) => call('read', { n }, `${n}`)), say('Done.')], { trace: 7 }),
    ...agentTurn([call('lookup', {}, 1), say('Done.')], { trace: 8, content: false }),
    span({ trace: 8, id: 99, parent: 1, name: 'docs', attributes: { 'openinference.span.kind': 'RETRIEVER' } }),
    span({ trace: 9, id: 1 }),
    ...AWKWARD.flatMap((piece, index) => {
      const long = piece.repeat(9000)
      const options = { trace: 10 + index, question: long, ...instructed(long) }
      return agentTurn([call('echo', { long }, long), say(`${long}.`)], options)
    }),
  ]),
])
afterAll(() => tools.close())

const read = (trace, page?) => tools.value('read_turn', { turn_id: traceIdOf(trace), page })
async function readAll(trace) {
  const pages = [await read(trace)]
  while (pages.length < pages[0].pages) pages.push(await read(trace, pages.length + 1))
  for (const page of pages) expect(JSON.stringify(page).length).toBeLessThanOrEqual(MAX_RESULT)
  return pages
}
const gathered = (pages, key) => pages.flatMap((page) => page[key] ?? [])

it('gives a typical turn whole, in order and on one page', async () => {
  const value = await read(2)
  expect(Object.keys(value).join(' ')).toBe(
    'turn_id agent start_time page pages system_prompt earlier_turns question steps answer next_user_message findings',
  )
  expect(value).toMatchObject({
    pages: 1,
    system_prompt: [{ span_id: spanIdOf(2), text: 'Be honest.' }],
    earlier_turns: [
      expect.stringContaining('A fact may come from one of them'),
      { turn_id: traceIdOf(1), user: 'Where is order 7?', tools: 'lookup', assistant: 'It has shipped.' },
    ],
    question: { span_id: spanIdOf(2), text: 'Refund it.' },
    steps: [
      { span_id: spanIdOf(3), tool: 'lookup', arguments: { order: 7 }, result: { total: 1234.5678 } },
      { span_id: spanIdOf(5), tool: 'refund', failed: true },
    ],
    answer: { span_id: spanIdOf(6), text: 'All refunded!' },
    next_user_message: { turn_id: traceIdOf(3), text: 'I got no money.' },
    findings: [{ rule: 'unreported-failure' }],
  })
  expect(JSON.stringify(value.steps[1])).toContain('card expired')
})

it("shows people's labels", async () => {
  const label = { name: 'helpful', good: false, note: 'An apology is no refund' }
  await tools.telemetry.labels.set({ ...label, project: 'shop', turnId: traceIdOf(3), author: 'ana' })
  expect((await read(3)).labels).toEqual([label])
})

it('gives a long conversation in a few pages, and loses nothing', async () => {
  const pages = await readAll(4)
  expect(pages.length).toBeLessThanOrEqual(4)
  expect(
    gathered(pages, 'system_prompt')
      .map(({ text }) => text)
      .join(''),
  ).toBe(POLICY)
  expect(gathered(pages, 'steps').map((step) => step.result?.n ?? step.user ?? step.assistant.slice(0, 5))).toEqual(
    times(20, (n) => [n, 'Reply', n % 2 ? 'yes' : `Question ${n}`]),
  )
  expect([pages[0].note, pages.at(-1).note]).toEqual([expect.stringContaining('read page 2'), undefined])
  expect(pages.at(-1).answer.text).toBe('Goodbye.')
  expect(await tools.refusal('read_turn', { turn_id: traceIdOf(4), page: 9 })).toContain(`only ${pages.length} pages`)
})

it('says where it cut, and read_span has the rest', async () => {
  const { pages, note, steps } = await read(5)
  const [, start, cut, end] = /^(START x+) \[CUT: ([\d,]+) characters, in read_span\] (x+ END)$/.exec(steps[0].result)
  const { result } = await tools.value('read_span', { turn_id: traceIdOf(5), id: steps[0].span_id })
  expect(start.length + Number(cut.replace(',', '')) + end.length).toBe(result.length)
  expect([pages, note]).toEqual([1, expect.stringContaining('Before you call a fact invented')])
})

it('folds a loop, and refers to a result that it has shown', async () => {
  const [a, b, loop, first, second, ...more] = (await read(6)).steps
  expect([loop, more]).toMatchObject([{ exact_repeats: 58, of: [a.span_id, b.span_id] }, []])
  expect(second).toMatchObject({ arguments: { n: 1 }, result_same_as: first.call_id })
})

it('leaves out the middle of a very long turn, and says so', async () => {
  const steps = gathered(await readAll(7), 'steps')
  expect([steps.length, steps[0].arguments, steps.at(-1).arguments]).toEqual([121, { n: 0 }, { n: 199 }])
  expect(steps[60].left_out).toContain('80 steps')
})

it('tells what was not recorded from what was empty', async () => {
  expect(await read(8)).toMatchObject({
    system_prompt: '[not recorded]',
    steps: [{ arguments: '[not recorded]', result: '[not recorded]' }],
    other_spans: [{ span_id: spanIdOf(99), documents: expect.stringContaining('read_span') }],
    answer: { text: '[not recorded]' },
  })
  expect(await read(9)).toMatchObject({ pages: 1, question: { span_id: spanIdOf(1) } })
  expect(await tools.refusal('read_turn', { turn_id: 'chat' })).toContain('That is a session')
})

it.each(AWKWARD)('fits its pages when all is %j', async (piece) => {
  const pages = await readAll(10 + AWKWARD.indexOf(piece))
  expect(pages.length).toBeLessThanOrEqual(5)
  expect(JSON.stringify(pages)).not.toMatch(/\\ud[89a-f]/)
})
