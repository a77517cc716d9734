import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { ToolError } from '../../../agent/harness/tool.ts'
import { grep } from '../../../agent/tools/grep.ts'
import { JQ_LIMITS, jq } from '../../../agent/tools/jq.ts'
import { pathsAt } from '../../../agent/tools/json-paths.ts'

const FILES = {
  large: JSON.stringify({
    rows: Array.from({ length: 100_000 }, (_, n) => [n, { 'a.b': `Grüße, "order" ${n}`, pad: 'x'.repeat(9) }]),
  }),
  small: '[1,"two"]',
  text: `first line\nsecond (line\n${'a'.repeat(60)}!`,
}

async function run(tool, input, signal = new AbortController().signal) {
  const context = { signal, project: undefined, readFile: async (handle) => FILES[handle] ?? null }
  try {
    return (await tool.run({ handle: 'small', ...input }, context)).value
  } catch (error) {
    if (error instanceof ToolError) return `refused: ${error.message}\n${error.hint}`
    throw error
  }
}

describe('jq', () => {
  it('reads the whole of 5 MB', async () => {
    expect(FILES.large.length).toBeGreaterThan(5e6)
    const filter = '{rows: .rows | length, last: .rows[-1][1]["a.b"]}'
    expect(await run(jq(), { handle: 'large', filter })).toEqual({ rows: 100_000, last: 'Grüße, "order" 99999' })
  })

  it.each([
    ['.[]', { count: 2, results: [1, 'two'] }],
    ['empty', { count: 0, results: [] }],
    ['-length', -2],
    ['100000000000000000001', '100000000000000000001'],
    ['[$ENV, env]', [{}, {}]],
    ['--version', expect.stringContaining('version/0 is not defined')],
    ['import "package" as $file {search: "./"}; $file', expect.stringContaining('module not found')],
    ['.[0], .rows', expect.stringMatching(/^refused: .*Cannot index array.*\n.*It begins \[1,/)],
  ])('runs %s', async (filter, expected) => {
    expect(await run(jq(), { filter })).toEqual(expected)
  })

  it('takes plain text as one string', async () => {
    expect(await run(jq(), { handle: 'text', filter: '.[0:5]' })).toBe('first')
  })

  it.each([
    ['def f: f; f', { timeMs: 400 }, 'stopped after 0.4 s'],
    ['def f: 1 + f; f', { maxMemory: 2 ** 25 }, 'out of memory'],
    ['[range(1e9)]', { maxMemory: 2 ** 25 }, 'out of memory'],
    ['range(1e9)', {}, 'output is too large'],
    ['range(1e9) | debug | empty', {}, 'output is too large'],
    ['"x" | until(false; . + .)', {}, 'out of memory'],
  ])('stops %s', async (filter, limits, problem) => {
    expect(await run(jq({ ...JQ_LIMITS, ...limits }), { filter })).toContain(problem)
  })

  it('can be cancelled, running or waiting, and frees its slots', async () => {
    const stop = new AbortController()
    const running = Promise.allSettled([1, 2, 3].map(() => run(jq(), { filter: 'def f: f; f' }, stop.signal)))
    const next = run(jq(), { filter: 'length' })
    await new Promise(setImmediate)
    stop.abort()
    expect((await running).map(({ reason }) => reason.name)).toEqual(['AbortError', 'AbortError', 'AbortError'])
    expect(await next).toBe(2)
  })

  it('explains a wrong handle', async () => {
    expect(await run(jq(), { handle: 'r9', filter: '.' })).toContain('no result with the handle r9')
  })
})

describe('grep', () => {
  it('counts and places matches in one long line', async () => {
    const value = await run(grep(), { handle: 'large', pattern: 'GRÜßE\\W+order\\W+9\\d{4}', skip: 5 })
    expect(value).toMatchObject({ match_count: 10_000, note: 'For more, set skip to 20.' })
    expect(value.matches[0]).toMatchObject({ path: '.rows[90005][1]["a.b"]', text: expect.stringContaining('90005') })
    expect(JSON.stringify(value).length).toBeLessThan(8000)
  })

  it('cuts a match that is the whole line', async () => {
    const value = await run(grep(), { handle: 'large', pattern: '^.*' })
    expect(value.match_count).toBe(1)
    expect(JSON.stringify(value).length).toBeLessThan(8000)
  })

  it('takes an invalid pattern as text', async () => {
    expect(await run(grep(), { handle: 'text', pattern: '(line' })).toMatchObject({
      note: expect.stringContaining('plain text'),
      matches: [{ line: 2, offset: 18 }],
    })
  })

  it('stops a pattern that backtracks without end', async () => {
    expect(await run(grep(300), { handle: 'text', pattern: '(a+)+$' })).toContain('simpler pattern')
  })

  it('finds the path of a value among any JSON', () => {
    fc.assert(
      fc.property(fc.array(fc.jsonValue()), fc.jsonValue(), fc.string(), (before, beside, key) => {
        const json = JSON.stringify([...before, { beside, [`-${key}`]: [0, '→'] }])
        expect(pathsAt(json, [json.lastIndexOf('→')])).toEqual([`.[${before.length}][${JSON.stringify(`-${key}`)}][1]`])
      }),
    )
  })
})
