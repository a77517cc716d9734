import { expect, test } from 'vitest'
import { createLog } from '../../cli/log.ts'

function open(level = 'info') {
  const lines = []
  return { lines, log: createLog(level, { write: (line) => lines.push(JSON.parse(line)) }) }
}

test('a line has a level, a time, a message and the causes, and the level can be set', () => {
  const { log, lines } = open('warn')
  log.info('Quiet')
  log.error({ err: new Error('Outer', { cause: new TypeError('Inner') }), rule: 'tool-loop' }, 'A rule failed')
  expect(lines).toMatchObject([
    {
      level: 'error',
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      msg: 'A rule failed',
      rule: 'tool-loop',
      err: { message: 'Outer', stack: expect.stringContaining('log.test.ts'), cause: { type: 'TypeError' } },
    },
  ])
  expect(() => open('loud')).toThrow(/TRACEHOUND_LOG_LEVEL must be one of/)
})

test.each([
  [
    "Conversion Error: Could not convert string 'it's private' to INT32",
    'Conversion Error: Could not convert string "…" to INT32',
  ],
  ['Unexpected token \'p\', "{"a": private"... is not valid JSON', 'Unexpected token "…"... is not valid JSON'],
  [`Malformed: "${'private '.repeat(100)}"`, 'Malformed: "…"'],
  ['Binder Error: no\nLINE 1: private\n    at private', 'Binder Error: no'],
  [`Bad key sk-ant-${'private'.repeat(5)}`, 'Bad key …'],
  [
    'Could not write file "data/telemetry.duckdb.wal": No space',
    'Could not write file (data/telemetry.duckdb.wal): No space',
  ],
])('what an error quotes or carries is left out: %s', (message, expected) => {
  const { log, lines } = open()
  log.error({ err: Object.assign(new Error(message), { headers: { authorization: 'private' } }) }, 'It failed')
  expect(lines[0].err.message).toBe(expected)
  expect(JSON.stringify(lines)).not.toContain('private')
})

test('an error that repeats at once is written once', () => {
  const { log, lines } = open()
  for (const message of ['Full', 'Full', 'Other', 'Full']) log.error({ err: new Error(message) }, 'Storing failed')
  expect(lines.map(({ err }) => err.message)).toEqual(['Full', 'Other'])
})
