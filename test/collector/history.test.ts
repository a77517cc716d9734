import { describe, expect, test } from 'vitest'
import { NO_IDENTITY_KEYS } from '../../collector/assembly/identity.ts'
import { createJoiner } from '../../collector/joining/index.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { groupBy } from '../../store/group.ts'
import { asks, conversation, gives, loneCall } from '../support/lone-calls.ts'
import { agentTurn, request, say, span, text, times } from '../support/traces.ts'

const joiner = createJoiner(NO_IDENTITY_KEYS)
const number = (id) => Number.parseInt(id, 16)

/** Such as "1 2 | 3 / 4": sessions apart by slashes, and their turns by bars. */
function joined(spans) {
  const traces = groupBy(readRequest(request(spans)).spans, ({ traceId }) => traceId)
  const places = [...joiner.place([...traces.values()].flatMap((own) => joiner.tieOf(own) ?? []))]
  places.sort(([a], [b]) => number(a) - number(b))
  const turnsOf = (session) =>
    [...groupBy(session, ([, { turnId }]) => turnId).values()].map((turn) => turn.map(([id]) => number(id)).join(' '))
  return [...groupBy(places, ([, { circle }]) => circle).values()]
    .map((session) => turnsOf(session).join(' | '))
    .join(' / ')
}

const search = ['search', { q: 'boots' }, '[]']
const SHOPPING = [
  ['Hello', 'Hello! How can I help?'],
  ['Find boots', search, search, 'There are none.'],
  ['Thanks', 'Goodbye.'],
]
const WHOLE = '1 | 2 3 4 | 5'
const randomId = (n) => `call_${String(n).repeat(24)}`
const isText = ({ parts }) => parts[0].type === 'text'

describe('one conversation is joined', () => {
  test.each([
    ['as it is', {}],
    ['with no ids on its calls', { idOf: () => undefined }],
    ['with one id for all calls', { idOf: () => 'call_0' }],
    [
      'under a system prompt that tells the time',
      { send: ([, ...rest], at) => [text('system', `It is ${at}.`), ...rest] },
    ],
    [
      'where earlier turns keep only their words',
      { send: (all) => all.filter((one, at) => isText(one) || !all.slice(at).some(isText)) },
    ],
    [
      'where old results are trimmed',
      {
        send: (all) =>
          all.map((one, at) => (one.role === 'tool' && at < all.length - 1 ? gives('…', one.parts[0].id) : one)),
      },
    ],
    ['where it names its session', { 'session.id': 's1' }],
  ])('%s', (_, options) => {
    expect(joined(conversation(SHOPPING, options))).toBe(WHOLE)
  })

  test('where only the latest messages are sent, by random ids and long answers', () => {
    const turns = SHOPPING.map((turn) => turn.with(-1, `${turn.at(-1)} ${'We have boots in all sizes. '.repeat(5)}`))
    const send = (all) => all.slice(all.at(-1).role === 'tool' ? -2 : -3)
    expect(joined(conversation(turns.slice(0, 2), { idOf: randomId, send }))).toBe('1 | 2 3 4')
  })

  test('where the start was cut off, by the result before a short answer', () => {
    const send = (all) => (all.length > 4 ? all.slice(-3) : all)
    expect(joined(conversation(SHOPPING.slice(1), { idOf: randomId, send }))).toBe('1 2 3 | 4')
  })

  test('where outputs are not recorded', () => {
    expect(joined(conversation(SHOPPING, { 'gen_ai.output.messages': undefined }))).toBe(WHOLE)
  })

  test('where the provider keeps the history, and an input has only the results', () => {
    expect(joined(conversation([SHOPPING[1]], { idOf: randomId, send: (all) => all.slice(-1) }))).toBe('1 2 3')
  })

  test('where a streamed output lacks its arguments, and its words are dropped', () => {
    const question = text('user', 'Find boots')
    const blank = {
      role: 'assistant',
      parts: [{ type: 'text', content: 'Looking.' }, ...asks('search', {}, 'a').parts],
    }
    const history = [question, asks('search', { q: 'boots' }, 'a'), gives('[]', 'a')]
    expect(joined([loneCall(1, 0, [question], blank), loneCall(2, 100, history, text('assistant', 'None.'))])).toBe(
      '1 2',
    )
  })

  test('with a call that failed and its retry', () => {
    const [first, second] = conversation([['Find boots', search, 'None.']])
    const history = [
      text('system', 'You run a shop.'),
      text('user', 'Find boots'),
      asks(search[0], search[1], 'call_0'),
      gives('[]', 'call_0'),
    ]
    expect(joined([first, loneCall(9, 60, history, undefined, { error: '503' }), second])).toBe('1 2 9')
  })

  test('with an opening that was refused twice', () => {
    const opening = [text('system', 'You run a shop.'), text('user', 'Hello')]
    const refused = [8, 9].map((trace) => loneCall(trace, trace, opening, undefined, { error: '429' }))
    expect(joined([...refused, ...conversation(SHOPPING, { start: 100 })])).toBe('1 8 9 | 2 3 4 | 5')
  })

  test.each([
    [1, '1 | 3 4 | 5'],
    [2, '1 | 2 4 | 5'],
    [3, '1 | 2 3 | 5'],
  ])('past a call that was lost (%i)', (lost, expected) => {
    expect(joined(conversation(SHOPPING).toSpliced(lost, 1))).toBe(expected)
  })

  test('within one millisecond, whatever the ids', () => {
    const spans = conversation([SHOPPING[1]]).map((one, at, all) => ({
      ...one,
      traceId: all.at(-1 - at).traceId,
      startTimeUnixNano: all[0].startTimeUnixNano,
    }))
    expect(joined(spans)).toBe('1 2 3')
  })
})

describe('conversations stay apart', () => {
  const other = [SHOPPING[0], ['Where is my order?', ['track', {}, 'Late'], 'It is late.']]

  test('that begin alike, one after the other', () => {
    expect(joined([...conversation(SHOPPING), ...conversation(other, { first: 11, start: 9000 })])).toBe(
      `${WHOLE} / 11 | 12 13`,
    )
  })

  test('that begin alike at the same time', () => {
    const sessions = joined([...conversation(SHOPPING), ...conversation(other, { first: 11, start: 10 })])
    expect(sessions).toBe(`${WHOLE} / 11 | 12 13`)
  })

  test('that are alike throughout', () => {
    const all = times(3, (at) => conversation([SHOPPING[1]], { first: at * 10 + 1, start: at * 7 }))
    expect(joined(all)).toBe('1 2 3 / 11 12 13 / 21 22 23')
  })

  test('of which the first was left after its opening', () => {
    const [left] = conversation(SHOPPING, { first: 9 })
    expect(joined([left, ...conversation(SHOPPING, { start: 100 })])).toBe(`${WHOLE} / 9`)
  })

  test('that differ only in their ids or their system prompts', () => {
    const both = (options) =>
      joined([...conversation([SHOPPING[1]]), ...conversation([SHOPPING[1]], { first: 11, start: 10, ...options })])
    expect(both({ idOf: (n) => `other_${n}` })).toBe('1 2 3 / 11 12 13')
    expect(both({ send: ([, ...rest]) => [text('system', 'You serve Ann.'), ...rest] })).toBe('1 2 3 / 11 12 13')
  })

  test('that go on from one opening which was recorded once', () => {
    expect(joined([...conversation(SHOPPING), ...conversation(other, { first: 11, start: 9000 }).slice(1)])).toBe(
      `${WHOLE} / 12 13`,
    )
  })

  test.each([['session.id'], ['user.id']])('that differ in %s', (key) => {
    const [greeting] = conversation(SHOPPING, { [key]: 'a' })
    expect(joined([greeting, ...conversation(SHOPPING, { [key]: 'b' }).slice(1)])).toBe('1 / 2 3 4 | 5')
  })

  test('where one branches after an answer that both were given', () => {
    const chat = (name) => [
      [`I am ${name}`, 'Hello.'],
      ['Policy?', 'Returns are free. '.repeat(9)],
      ['Thanks', 'Bye.'],
    ]
    const again = conversation(chat('Bob'), { first: 21, start: 2000 }).at(-1)
    const both = [...conversation(chat('Ann').slice(0, 2)), ...conversation(chat('Bob'), { first: 11, start: 1000 })]
    expect(joined([...both, again])).toBe('1 | 2 / 11 | 12 | 13 / 23')
  })

  test.each([
    ['ids', (name) => [{ idOf: () => name.repeat(9) }, { 'gen_ai.tool.call.id': name.repeat(9) }]],
    ['sessions', (name) => [{ 'session.id': name }, { 'session.id': name }]],
  ])("whose tools' spans differ only in their %s", (_, marksOf) => {
    const shop = (name, first, ranAt) => {
      const [options, own] = marksOf(name)
      const attributes = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'cart', ...own }
      const [asked] = conversation([['My cart?', ['cart', {}, name]]], { first, start: first, ...options })
      return [asked, span({ trace: first + 1, id: 1, start: ranAt, attributes })]
    }
    expect(joined([...shop('ann', 1, 90), ...shop('bob', 11, 80)])).toBe('1 2 / 11 12')
  })

  test('that are over a day apart', () => {
    const [greeting] = conversation(SHOPPING)
    expect(joined([greeting, ...conversation(SHOPPING, { start: 25 * 3_600_000 }).slice(1)])).toBe('1 / 2 3 4 | 5')
  })

  test('that ask the same thing again and again', () => {
    expect(joined(times(3, (at) => conversation([SHOPPING[0]], { first: at + 1, start: at * 100 })))).toBe('1 / 2 / 3')
  })
})

test('a trace with a span around its calls, or with no messages, is a turn by itself', () => {
  const silent = span({ trace: 2, id: 1, attributes: { 'gen_ai.operation.name': 'chat' } })
  expect(joined([...agentTurn([say('Hello')]), silent])).toBe('')
})
