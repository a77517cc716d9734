import fc from 'fast-check'
import { expect, test } from 'vitest'
import { hashOf, readBaseline, writeBaseline } from '../../cli/eval/baseline.ts'
import { junitOf } from '../../cli/eval/junit.ts'
import { evaluate } from '../../cli/eval/standing.ts'
import { readLines } from '../../evals/datasets/lines.ts'

const [CASE] = readLines('{"id":"a","input":"Hi"}')
const OUTCOMES = { P: 'pass', F: 'fail', C: 'fail', D: 'diverged', E: 'error', U: 'unknown' }

/** A letter for each trial. C is a crash, and a dash was never run. */
function run(letters, baseline?, tried = CASE, why = 'why') {
  const results = [...letters.replaceAll('-', '')].map((letter) => ({
    outcome: OUTCOMES[letter],
    why,
    checks: [],
    replay: { ended: letter === 'C' ? 'unfinished' : 'answered', note: '', steps: [], output: why, durationMs: 1500 },
  }))
  return evaluate([{ tried, results }], letters.length, baseline)
}
const saved = (letters) => readBaseline(Buffer.from(writeBaseline(run(letters).cases)))

test.each([
  [null, 'PPP', 'passed', 0],
  [null, 'PPF', 'failed', 1],
  [null, 'PPD', 'undecided', 2],
  [null, 'PU', 'undecided', 2],
  [null, 'P-', 'undecided', 2],
  [null, 'EF', 'failed', 1],
  ['P', 'P', 'passed', 0],
  ['P', 'F', 'regressed', 1],
  ['P', 'E', 'undecided', 2],
  ['PPP', 'PFP', 'regressed', 1],
  ['PPP', 'FEE', 'regressed', 1],
  ['F', 'F', 'known', 0],
  ['F', 'P', 'fixed', 0],
  ['F', 'D', 'undecided', 2],
  ['FF', 'FE', 'undecided', 2],
  ['FF', 'CC', 'regressed', 1],
  ['FF', 'FC', 'known', 0],
  ['C', 'C', 'known', 0],
  ['PPF', 'PFF', 'known', 0],
  ['PPF', 'FFF', 'regressed', 1],
  ['PPF', 'F', 'known', 0],
  ['PPF', 'PPP', 'fixed', 0],
])('after %s, %s is %s', (before, now, status, exitCode) => {
  expect(run(now, before ? saved(before) : undefined)).toMatchObject({ exitCode, cases: [{ status }] })
})

test('the baseline forgives no case that is new or changed, and a missing one is only named', () => {
  const changed = run('F', saved('F'), { ...CASE, input: 'Hello' })
  expect(changed).toMatchObject({ exitCode: 1, missing: [], cases: [{ status: 'failed', baseline: 'changed' }] })
  expect(run('F', saved('F'), { ...CASE, id: 'b' })).toMatchObject({ exitCode: 1, cases: [{ baseline: 'new' }] })
  expect(run('P', saved('P'), { ...CASE, id: 'b' })).toMatchObject({ exitCode: 0, missing: ['a'] })
})

test('a case that is only written another way has not changed', () => {
  const [one, other] = [
    '{"id":"a","input":"Hi","recorded":[{"role":"tool","tool":"t","arguments":{"x":1,"y":2}}]}',
    '{ "recorded": [{"arguments":{"y":2,"x":1},"tool":"t","role":"tool"}], "system": "", "input": "H\\u0069", "id": "a" }',
  ].map((line) => hashOf(readLines(line)[0]))
  expect(one).toBe(other)
})

test('a baseline is sorted, and reads the same however it was saved', () => {
  const entry = (id) => ({ id, passed: 1, trials: 2, unfinished: 0, hash: '0123456789abcdef' })
  const text = writeBaseline([entry('é'), entry('b')])
  expect(text.split('\n')[0]).toBe('{"id":"b","passed":1,"trials":2,"hash":"0123456789abcdef"}')
  const onWindows = `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`
  const asArray = JSON.stringify([entry('b'), entry('é')], null, 2)
  for (const bytes of [Buffer.from(onWindows), Buffer.from(onWindows, 'utf16le'), Buffer.from(asArray)])
    expect(readBaseline(bytes)).toEqual([entry('b'), entry('é')])
})

test.each([
  ['{"id":"b","passed":2,"trials":1,"hash":"0123456789abcdef"}', /line 2: .*more than trials/],
  ['{"id":"b","passed":1,"trials":1}', /line 2: hash/],
  ['{"id":"a","passed":0,"trials":1,"hash":"0123456789abcdef"}', /line 2: the id "a" is on line 1 too/],
  ['{"id":"b","input":"Hi"}', /line 2: this is a dataset's line/],
  ['=======', /line 2: a git conflict marker/],
])('a bad line of a baseline is named: %s', (line, cause) => {
  expect(() => readBaseline(Buffer.from(writeBaseline(saved('P')) + line))).toThrow(cause)
})

test.each([
  ['P', undefined, /failures="0" errors="0" skipped="0".*time="1.500"\/>/s],
  ['F', undefined, /failures="1" errors="0" skipped="0".*<failure message="failed: why">/s],
  ['E', undefined, /failures="0" errors="1" skipped="0".*<error message="undecided: why">/s],
  ['F', saved('F'), /failures="0" errors="0" skipped="1".*<skipped message="known: why">/s],
])('JUnit is red exactly when the exit code is: %s', (letters, baseline, xml) => {
  expect(junitOf('shop', run(letters, baseline))).toMatch(xml)
})

test('no text adds markup to the XML, or a character that XML cannot hold', () => {
  const units = ['<', '>', '&', '"', ']]>', '</failure>', '\0', '\x1b', '\r', '\n', '\ud83d', '\ude00', '\uffff', 'a']
  const tagsOf = (text) => {
    const xml = junitOf(text, run('F', undefined, { ...CASE, id: `a${text}a` }, `a${text}`))
    expect(xml).toMatch(/^[\t\n\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u)
    expect(xml).not.toMatch(/&(?!amp;|lt;|gt;|quot;|#(?:9|10|13);)/)
    return xml.replace(/[^<>"]/g, '')
  }
  fc.assert(fc.property(fc.string({ unit: fc.constantFrom(...units) }), (text) => tagsOf(text) === tagsOf('plain')))
})
