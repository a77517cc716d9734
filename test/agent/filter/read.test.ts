import { casual } from 'chrono-node/en'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { readWords } from '../../../agent/filter/read.ts'
import { sessionFilter } from '../../../api/contract/session-filter.ts'
import { asQuery } from '../../../api/filter.ts'
import { BUILTIN_RULES } from '../../../rules/builtin/index.ts'

const names = {
  tool: [
    'issue_refund',
    'get_order',
    'cancel_order',
    'searchFlights',
    'send_reply',
    'book_seat',
    'cancel_seat',
    'create_ticket',
    'verify_card',
    'log_error',
    'Lookup',
    'lookup',
    '查询天气',
  ],
  model: ['gpt-4o', 'gpt-4o-mini', 'claude-haiku-4-5'],
  project: ['shop', 'travel-desk'],
  user: ['ann@example.com', 'José', 'user_42', '30', 'April'],
  rule: [...BUILTIN_RULES.map(({ id }) => id), 'big-basket'],
}
// A Wednesday, 14:30 in New York.
const NOW = '2026-12-23T19:30:00Z'
const read = (text, { now = NOW, timeZone = 'America/New_York' } = {}) =>
  readWords(text, { names, chrono: casual, now: Date.parse(now), timeZone })
const at = (local) =>
  Date.parse(`${/^\d{4}/.test(local) ? '' : '2026-'}${local}${local.includes('T') ? '' : 'T00:00'}-05:00`)
const range = (from, to) => ({ from: at(from), to: at(to) })
const yesterday = range('12-22', '12-23')
const refund = { tool: 'issue_refund' }

describe('understood whole', () => {
  test.each([
    ['slowest sessions yesterday', { sort: 'slowest', ...yesterday }],
    [
      'refund failures over 30 s this week',
      { ...refund, failed: true, minDurationMs: 30_000, ...range('12-21', '12-28') },
    ],
    ['  Show me the FLAGGED sessions, from Yesterday! ', { flagged: true, ...yesterday }],
    ['', {}],
    ['today', range('12-23', '12-24')],
    ['the day before yesterday', range('12-21', '12-22')],
    ['last week', range('12-14', '12-21')],
    ['this month', range('12-01', '2027-01-01')],
    ['last year', range('2025-01-01', '01-01')],
    ['in the last week', { last: '1w' }],
    ['past month', { from: at('11-23T14:30') }],
    ['last 3 hours', { last: '3h' }],
    ['over the last 30 minutes', { last: '30m' }],
    ['last 24h', { last: '24h' }],
    ['last hour', { last: '1h' }],
    ['past two days', { last: '2d' }],
    ['last 1.5 hours', { last: '90m' }],
    ['since Monday', { from: at('12-21') }],
    ['since Thursday', { from: at('12-17') }],
    ['Wednesday', range('12-23', '12-24')],
    ['last Wednesday', range('12-16', '12-17')],
    ['Monday last week', range('12-14', '12-15')],
    ['on Dec 20', range('12-20', '12-21')],
    ['on Dec 28', range('2025-12-28', '2025-12-29')],
    ['20th of December', range('12-20', '12-21')],
    ['Dec 20, 2025', range('2025-12-20', '2025-12-21')],
    ['2026-12-20', range('12-20', '12-21')],
    ['12/20', range('12-20', '12-21')],
    ['in February', range('02-01', '03-01')],
    ['2 days ago', range('12-21', '12-22')],
    ['since 3 hours ago', { from: at('12-23T11:30') }],
    ['more than 2 hours ago', { to: at('12-23T12:30') }],
    ['less than 2 hours ago', { last: '2h' }],
    ['older than 3 days', { to: at('12-20T14:30') }],
    ['before the last 3 hours', { to: at('12-23T11:30') }],
    ['before Dec 20', { to: at('12-20') }],
    ['after Dec 20', { from: at('12-21') }],
    ['until Dec 20', { to: at('12-21') }],
    ['after Dec 10 and before Dec 20', range('12-11', '12-20')],
    ['since 9am', { from: at('12-23T09:00') }],
    ['since 3pm', { from: at('12-22T15:00') }],
    ['since 3pm UTC', { from: at('12-23T10:00') }],
    ['since 2026-12-20T10:00:00Z', { from: at('12-20T05:00') }],
    ['yesterday at 3pm', range('12-22T15:00', '12-22T16:00')],
    ['yesterday after 3pm', range('12-22T15:00', '12-23')],
    ['between Dec 10 and Dec 12', range('12-10', '12-13')],
    ['from Dec 20 to Dec 28', range('12-20', '12-29')],
    ['Dec 10-12', range('12-10', '12-13')],
    ['from Friday to Monday', range('12-18', '12-22')],
    ['between 9 and 11am', range('12-23T09:00', '12-23T11:00')],
    ['between 9am and 11am yesterday', range('12-22T09:00', '12-22T11:00')],
    ['yesterday between 14:00 and 15:30', range('12-22T14:00', '12-22T15:30')],
    ['between 10pm and 2am', range('12-22T22:00', '12-23T02:00')],
    ['this morning', range('12-23', '12-23T12:00')],
    ['yesterday afternoon', range('12-22T12:00', '12-22T18:00')],
    ['this evening', range('12-23T18:00', '12-24')],
    ['last night', range('12-22T18:00', '12-23T06:00')],
    ['since last night', { from: at('12-22T18:00') }],
    ['on Monday in the evening', range('12-21T18:00', '12-22')],
    ['Wednesday evening', range('12-16T18:00', '12-17')],
    ['errors over the weekend', { failed: true, ...range('12-19', '12-21') }],
    ['last weekend', range('12-19', '12-21')],
    ['sessions over $1', { minCostUsd: 1 }],
    ['errors over $1', { failed: true, minCostUsd: 1 }],
    ['refunds costing over $1', { ...refund, minCostUsd: 1 }],
    ['refunds with a cost of over $1', { ...refund, minCostUsd: 1 }],
    ['refunds over $1 in cost', { ...refund, minCostUsd: 1 }],
    ['refund sessions over $1', { ...refund, minCostUsd: 1 }],
    ['cancelled orders', { tool: 'cancel_order' }],
    ['over 30 minutes', { minDurationMs: 1_800_000 }],
    ['Dec 20 over 10 minutes', { ...range('12-20', '12-21'), minDurationMs: 600_000 }],
    ['took longer than 1m 30s', { minDurationMs: 90_000 }],
    ['>500ms', { minDurationMs: 500 }],
    ['under half a minute', { maxDurationMs: 30_000 }],
    ['no more than 2,5 s', { maxDurationMs: 2500 }],
    ['30 seconds or more', { minDurationMs: 30_000 }],
    ['between 2 and 1 minutes', { minDurationMs: 60_000, maxDurationMs: 120_000 }],
    ['costing 30 to $2', { minCostUsd: 2, maxCostUsd: 30 }],
    ['between 1 and 2 minutes', { minDurationMs: 60_000, maxDurationMs: 120_000 }],
    ['10-20s', { minDurationMs: 10_000, maxDurationMs: 20_000 }],
    ['over $1,000.50', { minCostUsd: 1000.5 }],
    ['cheaper than 7 cents', { maxCostUsd: 0.07 }],
    ['costing more than 2', { minCostUsd: 2 }],
    ['between $.50 and $2 over 5s', { minCostUsd: 0.5, maxCostUsd: 2, minDurationMs: 5000 }],
    ['most expensive conversations', { sort: 'costliest' }],
    ['sorted by cost', { sort: 'costliest' }],
    ['oldest first', { sort: 'oldest' }],
    ['loops', { rule: 'tool-loop' }],
    ['tool loops', { rule: 'tool-loop' }],
    ['sessions with retries', { rule: 'error-retry' }],
    ['error-retry', { rule: 'error-retry' }],
    ['unreported failures', { rule: 'unreported-failure' }],
    ['rate limited', { rule: 'rate-limit-storm' }],
    ['big baskets', { rule: 'big-basket' }],
    ['tool errors', { failed: true }],
    ['REFUNDS', refund],
    ['issue refund', refund],
    ['tool:issue_refund', refund],
    ['tool "issue_refund"', refund],
    ['flight searches', { tool: 'searchFlights' }],
    ['search flights', { tool: 'searchFlights' }],
    ['replies', { tool: 'send_reply' }],
    ['Lookup', { tool: 'Lookup' }],
    ['查询天气 errors', { tool: '查询天气', failed: true }],
    ['gpt-4o', { model: 'gpt-4o' }],
    ['using GPT 4o mini', { model: 'gpt-4o-mini' }],
    ['haiku errors in travel', { model: 'claude-haiku-4-5', failed: true, project: 'travel-desk' }],
    ["ann's sessions", { user: 'ann@example.com' }],
    ['by JOSÉ'.normalize('NFD'), { user: 'José' }],
    ['user 42', { user: 'user_42' }],
    ['user 30', { user: '30' }],
    ['user april', { user: 'April' }],
    ['“not yesterday” today', { q: '"not yesterday"', ...range('12-23', '12-24') }],
    ['mentioning refund yesterday', { q: 'refund', ...yesterday }],
    ['that mention lost parcel with errors', { q: 'lost parcel', failed: true }],
    ['mentioning "a b" and "c"', { q: '"a b" "c"' }],
    ['flagged but under 5s', { flagged: true, maxDurationMs: 5000 }],
    ['failed errors', { failed: true }],
  ])('%s', (text, filter) => {
    expect(read(text)).toEqual({ filter, unread: [] })
  })
})

describe('not understood', () => {
  test.each([
    ['angry about_turn of the tide yesterday', yesterday, { 'angry about_turn of the tide': 'unknown' }],
    ['30 minutes', {}, { '30 minutes': 'unknown' }],
    ['Dec 20 10 minutes', range('12-20', '12-21'), { '10 minutes': 'unknown' }],
    ['over 30', {}, { 'over 30': 'unknown' }],
    ['over 1m tokens', {}, { 'over 1m tokens': 'unknown' }],
    ['tomorrow', {}, { tomorrow: 'unknown' }],
    ['yesterday until 9999-12-31', yesterday, { 'until 9999-12-31': 'unknown' }],
    ['next Monday', {}, { 'next Monday': 'unknown' }],
    ['on 3/4', {}, { '3/4': 'unknown' }],
    ['may fail', { failed: true }, { may: 'unknown' }],
    ['every morning', {}, { morning: 'unknown' }],
    ...[
      'more than 5 turns',
      'more than 10k tokens',
      'fewer than five tool calls',
      'at least 3 failed refunds',
      'between 5 and 10 turns',
      '5+ turns',
      '5 turns or more',
    ].map((words) => [`sessions with ${words} yesterday`, yesterday, { [words]: 'unknown' }]),
    ['fastest', {}, { fastest: 'unknown' }],
    ['not flagged', {}, { 'not flagged': 'negation' }],
    ['unflagged refunds', refund, { unflagged: 'negation' }],
    ['refunds without errors yesterday', { ...refund, ...yesterday }, { 'without errors': 'negation' }],
    ['no errors, loops or retries', {}, { 'no errors, loops or retries': 'negation' }],
    ["refunds that didn't fail", refund, { "didn't fail": 'negation' }],
    ['errors except yesterday', { failed: true }, { 'except yesterday': 'negation' }],
    ['not over 30 s', {}, { 'not over 30 s': 'negation' }],
    ['not mentioning parcel', {}, { 'not mentioning parcel': 'negation' }],
    ['everything but loops', {}, { 'but loops': 'negation' }],
    ['by everyone but ann', {}, { everyone: 'unknown', 'but ann': 'negation' }],
    ['errors but refunds', { failed: true }, { 'but refunds': 'negation' }],
    ['other users than ann', {}, { 'other users than ann': 'negation' }],
    ['tool!=issue_refund', {}, { '!=issue_refund': 'negation' }],
    ['NOT(errors)', {}, { 'NOT(errors': 'negation' }],
    ['every refund every Monday', refund, { 'every Monday': 'unknown' }],
    ['not flagged but failed', { failed: true }, { 'not flagged': 'negation' }],
    ['loops -refund', { rule: 'tool-loop' }, { '-refund': 'negation' }],
    ['error free', {}, { 'error free': 'negation' }],
    ['errors: none', {}, { 'errors: none': 'negation' }],
    ['least expensive', {}, { 'least expensive': 'negation' }],
    ['loops or retries yesterday', yesterday, { 'loops or retries': 'or' }],
    ['errors today or yesterday', { failed: true }, { 'today or yesterday': 'or' }],
    ['refund and flights', refund, { flights: 'conflict' }],
    ['yesterday last 3 hours', yesterday, { 'last 3 hours': 'conflict' }],
    ['slowest oldest', { sort: 'slowest' }, { oldest: 'conflict' }],
    ['over 1 min under 5 s', { minDurationMs: 60_000 }, { 'under 5 s': 'conflict' }],
  ])('%s', (text, filter, reasons) => {
    const unread = Object.entries(reasons).map(([words, reason]) => ({ words, reason, choices: [] }))
    expect(read(text)).toEqual({ filter, unread })
  })

  test.each([
    ['orders', [{ tool: 'get_order' }, { tool: 'cancel_order' }]],
    ['cancellations', [{ tool: 'cancel_order' }, { tool: 'cancel_seat' }]],
    ['bookings', [{ tool: 'book_seat' }]],
    ['creation', [{ tool: 'create_ticket' }]],
    ['verifications', [{ tool: 'verify_card' }]],
    ['refunded', [refund]],
    ['LOOKUP', [{ tool: 'Lookup' }, { tool: 'lookup' }]],
    ['gpt', [{ model: 'gpt-4o' }, { model: 'gpt-4o-mini' }]],
    ['april', [{ from: at('03-31T23:00'), to: at('04-30T23:00') }, { user: 'April' }]],
  ])('%s could mean several things, and none is picked', (words, choices) => {
    expect(read(`${words} errors`)).toEqual({
      filter: { failed: true },
      unread: [{ words, reason: 'ambiguous', choices }],
    })
  })
})

test.each([
  ['refunds over $100', refund],
  ['sessions with refunds of over $100', refund],
  ['refunds yesterday over $100', { ...refund, ...yesterday }],
  ['over $100 refunds', refund],
  ['purchases over $100', {}],
])("in %s, the sum may not be the session's cost", (text, filter) => {
  const reading = read(text)
  expect(reading.filter).toEqual(filter)
  expect(reading.unread.at(-1)).toEqual({ words: 'over $100', reason: 'ambiguous', choices: [{ minCostUsd: 100 }] })
})

test.each([
  ['last night', 'America/New_York', '2026-03-08T15:00Z', '2026-03-07T23:00Z', '2026-03-08T10:00Z'],
  ['last weekend', 'UTC', '2026-12-27T12:00Z', '2026-12-19T00:00Z', '2026-12-21T00:00Z'],
  ['over the weekend', 'UTC', '2026-12-27T12:00Z', '2026-12-26T00:00Z', '2026-12-28T00:00Z'],
  ['yesterday', 'America/New_York', '2026-03-09T12:00Z', '2026-03-08T05:00Z', '2026-03-09T04:00Z'],
  ['yesterday', 'America/New_York', '2026-11-02T12:00Z', '2026-11-01T04:00Z', '2026-11-02T05:00Z'],
  ['last month', 'Europe/Berlin', '2026-11-15T12:00Z', '2026-09-30T22:00Z', '2026-10-31T23:00Z'],
  ['July 4 at 3pm', 'America/New_York', NOW, '2026-07-04T19:00Z', '2026-07-04T20:00Z'],
  ['today', 'Pacific/Kiritimati', '2026-12-31T11:00Z', '2026-12-31T10:00Z', '2027-01-01T10:00Z'],
  ['this week', 'Asia/Kathmandu', '2026-12-20T18:20Z', '2026-12-20T18:15Z', '2026-12-27T18:15Z'],
  // That day has no midnight.
  ['Sep 6', 'America/Santiago', NOW, '2026-09-06T04:00Z', '2026-09-07T03:00Z'],
])('%s in %s at %s', (text, timeZone, now, from, to) => {
  expect(read(text, { now, timeZone }).filter).toEqual({ from: Date.parse(from), to: Date.parse(to) })
})

const WORDS =
  `over under between and from to since before after until last past this the not or mentioning ago at on - " ,
  0 1 30 9999 99999999999 1.5 $2 5s 3pm 14:30 0001-01-01 9999-12-31 2026-02-30 Dec Feb 29 Monday yesterday now
  morning night weekend turns
  s minutes hours days week months years refund orders loops errors slowest user tool constructor`.split(/\s+/)
const phrases = fc.array(fc.constantFrom(...WORDS), { maxLength: 9 }).map((words) => words.join(' '))

test('any text gives a filter that the API takes, and names only words that were typed', () => {
  const texts = fc.oneof({ arbitrary: phrases, weight: 4 }, fc.string({ unit: 'binary', maxLength: 200 }), fc.string())
  fc.assert(
    fc.property(texts, fc.constantFrom('UTC', 'Australia/Lord_Howe', 'America/Santiago'), (text, timeZone) => {
      const { filter, unread } = read(text, { timeZone })
      for (const one of [filter, ...unread.flatMap(({ choices }) => choices)]) {
        const query = Object.fromEntries(Object.entries(asQuery(one)).map(([key, value]) => [key, String(value)]))
        expect(sessionFilter.safeParse(query).error).toBeUndefined()
      }
      for (const { words } of unread) expect(words && text.normalize('NFC').includes(words)).toBe(true)
    }),
    { numRuns: 1500 },
  )
})
