import { expect } from 'vitest'
import { ruleTable } from '../../support/rules.ts'
import { call, fail, say, times, together, user } from '../../support/traces.ts'

const search = (result = '[]', args = { query: 'red shoes' }) => call('search', args, result)
const WORDS = ['verify', 'confirm', 'recheck', 'ensure', 'validate', 'review', 'assure', 'examine']
const CODE = 'Thought: I will look it up.\n```py\nprint(search("red shoes"))\n```'
const uuid = (index) => `3f2b8c1e-0000-4000-8000-${String(index).padStart(12, '0')}`
const page = (number) => call('read_file', { path: 'a.log', offset: number * 100 }, `lines from ${number * 100}`)

ruleTable('tool-loop', {
  rivals: ['error-retry', 'repeated-call'],
  fires: [
    [
      '43 identical calls',
      times(43, () => search()),
      {
        expect: {
          spans: 43,
          severity: 'high',
          wastedMs: 42 * 150,
          wastedTokens: 42 * 120,
          wastedUsd: expect.closeTo(42 * 0.0002, 9),
        },
      },
    ],
    ['three', times(3, () => search()), { expect: { severity: 'medium', message: 'called 3 times' } }],
    [
      'calls that are only in messages',
      [...times(4, () => search()), say('No.')],
      { toolSpans: false, expect: { spans: 4 } },
    ],
    ['the last of which has no result yet', times(3, () => search()), { toolSpans: false, root: false, quiet: false }],
    [
      'arguments in another order, or with empty extras',
      [
        search('[]', '{"q":"a","n":5}'),
        search('[]', '{ "n": 5, "q": "a" }'),
        search('[]', { q: 'a', n: 5, tags: [], sort: null }),
      ],
    ],
    [
      'arguments with a changing note to self',
      times(4, (i) => search('[]', { q: 'a', reason: `because ${WORDS[i]}` })),
    ],
    [
      'filler words',
      ['red shoes', 'red shoes please', 'red shoes again', 'just red shoes'].map((query) => search('[]', { query })),
    ],
    [
      'one throwaway word',
      WORDS.map((word) =>
        call('shell', { command: `git status; true ${word}` }, 'On branch main, nothing to commit, tree clean'),
      ),
      { expect: { spans: 8, message: 'all but the same' } },
    ],
    [
      'results with ids, times and timings',
      times(4, (i) => search({ hits: [], request_id: `r${i}`, ref: uuid(i), took_ms: i, fetchedAt: i })),
    ],
    [
      'the same in plain text',
      times(4, (i) => search(`[2026-12-01T10:00:0${i}Z] Wall time: 0.0${i} seconds. No results (attempt ${i})`)),
    ],
    [
      'creating the same thing again and again',
      times(4, (i) => call('create_ticket', { about: 'boots' }, { ticket_id: i, status: 'created' })),
    ],
    ['checking the clock', times(33, (i) => call('clock', {}, `2026-12-01 10:00:${10 + i}`))],
    ['talk between the calls', times(3, (i) => [search(), say(`Thinking ${i}`)])],
    [
      'a loop with one other call in the middle',
      [...times(5, () => search()), call('get_stock', {}, '3'), ...times(5, () => search())],
      { expect: { spans: 10 } },
    ],
    ...[2, 3, 4, 5].map((length) => [
      `a cycle of ${length}`,
      times(3 * length, (i) => call(`step_${i % length}`, {}, `r${i % length}`)),
      { expect: { spans: 3 * length, message: `cycle of ${length}` } },
    ]),
    [
      'a cycle within one tool',
      times(8, (i) => call('shell', { command: i % 2 ? 'make' : 'ls' }, `r${i % 2}`)),
      { expect: { spans: 4, callIds: Array(8).fill(expect.any(String)) } },
    ],
    [
      'read, failed edit, failed test',
      times(3, () => [call('read', {}, 'x'), fail('edit', {}, 'no match'), fail('test', {}, '1 failed')]),
      { expect: { spans: 9 } },
    ],
    ['paging that wraps round', times(24, (i) => page(i % 12)), { expect: { spans: 24, message: 'same 12 pages' } }],
    ['the same parallel batch again and again', times(3, () => together(search(), call('get_stock', {}, '3')))],
    [
      'a loop inside a sub-agent',
      [call('researcher', {}, 'none', { inside: [...times(4, () => search()), say('none')] })],
      { expect: { spans: 4 } },
    ],
    [
      'polling without end',
      times(40, () => call('get_job', { id: 1 }, { status: 'pending' })),
      { expect: { spans: 40 } },
    ],
    [
      'a harness that repeats its reminder as the user',
      times(5, () => [search(), user('Choose the next command.')]),
      { expect: { spans: 4 } },
    ],
    [
      'a code agent that repeats itself',
      times(4, (i) => [say(CODE), user(`Observation: [] (took ${i} ms)`)]),
      { expect: { spans: 4, message: 'said the same thing 4 times' } },
    ],
    [
      'a lower threshold for one tool',
      times(2, () => search()),
      { config: { overrides: [{ tool: 'search', rules: { 'tool-loop': { minRepeats: 2 } } }] } },
    ],
    [
      'to-do updates, logs and thoughts in between',
      times(3, (i) => [
        search(),
        call('todo_write', { i }, 'ok'),
        call('log_progress', { i }, 'ok'),
        call('ponder', { thought: WORDS[i] }, ''),
      ]),
      { expect: { spans: 3 } },
    ],
    ['data that only sounds pending', times(4, () => call('get_sleep_data', {}, [{ name: 'Running shoes' }]))],
    ['43 equal calls in one reply', [together(...times(43, () => search()))], { expect: { spans: 43 } }],
    [
      'a command whose description and comment vary',
      times(3, (i) => call('shell', { command: `git status # ${WORDS[i]}`, description: WORDS[i] }, 'clean')),
    ],
    ['paging on past the end', times(10, (page) => search('[]', { query: 'a', page }))],
    [
      'a Python dict with an id and a timing',
      times(3, (i) => search(`{'hits': [], 'request_id': 'r${i}', 'latency_ms': ${i}}`)),
    ],
    [
      'the same code under new thoughts',
      times(4, (i) => [say(CODE.replace('look it up', WORDS[i])), user('Observation: []')]),
    ],
    ['a result full of padding', times(3, () => search(`Please call${' '.repeat(50_000)}us`))],
    ['long arguments', times(3, () => call('put', { text: 'the next page after this '.repeat(20_000) }, 'ok'))],
  ],
  quiet: [
    ['a tool that hands out ids', times(5, (i) => call('next_job', {}, { job_id: uuid(i) }))],
    [
      'clicking on to pages that differ',
      times(6, (i) => [call('click', { on: 'Next' }, 'ok'), call('read_page', {}, `page ${i}`)]),
    ],
    ['pagination', times(30, page)],
    ['pagination by a cursor that the server keeps', times(10, (i) => call('next_page', {}, { items: [{ id: i }] }))],
    ['batch work', times(20, (i) => call('send_email', { to: `customer${i}@example.com` }, 'ok'))],
    ['batch work on words', WORDS.map((word) => call('shell', { command: `mkdir -p ${word}` }, ''))],
    ['searches for different things that all find nothing', WORDS.map((query) => search('[]', { query }))],
    ['ids that differ only past 2^53', times(4, (i) => call('get_post', `{"id": 900719925474099${200 + i}}`, 'gone'))],
    [
      'edit and test with progress',
      times(5, (i) => [call('edit', { patch: i }, 'ok'), call('run_tests', {}, `${5 - i} failed`)]),
    ],
    [
      'edit and test with a new edit each time',
      times(5, (i) => [call('edit', { patch: i }, 'ok'), call('run_tests', {}, '1 failed')]),
    ],
    ['parallel calls', [together(...times(5, () => search()))]],
    ['a repeat after each new user message', times(4, () => [search(), say('None.'), user('Look again')])],
    ['a user who steers in the middle of the work', times(4, (i) => [search(), user(`Also check shelf ${i}`)])],
    [
      'the same call in different sub-agents',
      times(4, (i) => call('researcher', { topic: i }, `r${i}`, { inside: [search(), say('ok')] })),
    ],
    [
      'a short poll',
      [
        ...times(10, () => call('get_job', { id: 1 }, { status: 'running' })),
        call('get_job', { id: 1 }, { status: 'done' }),
      ],
    ],
    [
      'polling and sleeping in turn',
      times(8, () => [call('shell', { command: 'sleep 5' }, ''), call('read_log', {}, 'step 1')]),
    ],
    [
      'a long poll that shows progress',
      times(40, (i) => call('get_job', { id: 1 }, { status: 'running', percent: i })),
    ],
    ['scrolling', times(8, () => call('scroll_down', {}, 'Scrolled'))],
    ['different thoughts', WORDS.map((thought) => call('ponder', { thought }, ''))],
    ['calls whose content was not recorded', times(20, () => search()), { content: false }],
    [
      'the same verdict on different texts',
      times(5, (i) => [say('This message is acceptable and breaks no policy.'), user(`Judge text ${i}`)]),
    ],
    [
      'a tool for which it is switched off',
      times(9, () => search()),
      { config: { overrides: [{ tool: 'search', rules: { 'tool-loop': { enabled: false } } }] } },
    ],
    ['scrolling by an action', times(8, () => call('computer', { action: 'scroll' }, 'ok'))],
    ...['CREATING', 'submitted'].map((status) => [
      `polling while ${status}`,
      times(6, () => call('get_job', {}, { status })),
    ]),
    ['results without arguments', times(20, () => call('send_email', undefined, 'ok'))],
    [
      'tickets that differ only in their description',
      WORDS.map((description) => call('create_ticket', { queue: 1, description }, 'ok')),
    ],
    [
      'tools that a pattern switches it off for',
      times(9, () => search()),
      { config: { overrides: [{ tool: 'sea*', rules: { 'tool-loop': { enabled: false } } }] } },
    ],
  ],
})
