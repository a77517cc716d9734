import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { readInputs } from '../../cli/inputs.ts'
import { progressLine, withProgress } from '../../cli/progress.ts'
import { warn } from '../../cli/terminal.ts'
import { scratchFolder } from '../support/server.ts'
import { request, span, times } from '../support/traces.ts'

const line = (id) => JSON.stringify(request([span({ id, name: `span ${id}` })]))
let folder
let stderr
const write = (name, content) => {
  writeFileSync(join(folder.path, name), content)
  return join(folder.path, name)
}
async function batchesIn(...paths) {
  const batches = []
  await readInputs(paths, async (spans) => batches.push(spans.map(({ name }) => name)))
  return batches
}

beforeEach(() => {
  folder = scratchFolder()
  stderr = ''
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => {
    stderr += text
    return true
  })
})
afterEach(() => {
  vi.restoreAllMocks()
  folder.remove()
})

test.each([
  ['{"resourceSpans": []}', 'holds no spans'],
  [line(1).replace('0000000000000001"', '1"'), 'no usable span'],
  [`${line(1)}\n${line(2).slice(0, 50)}`, 'line 2: not valid JSON'],
])('a named file that cannot be used is an error, and nothing of it is taken %#', async (content, reason) => {
  const take = vi.fn()
  await expect(readInputs([write('bad.json', content)], take)).rejects.toThrow(new RegExp(`bad.json: .*${reason}`))
  expect(take).not.toHaveBeenCalled()
})

test('in a folder, damage is listed and the rest is used', async () => {
  write('a.jsonl', [line(1), ...times(5, () => '{"resourceSpans":[,]}'), line(2)].join('\n'))
  expect(await batchesIn(folder.path)).toEqual([['span 1', 'span 2']])
  expect(stderr).toMatch(/^Left out what is damaged in .*a\.jsonl: line 2: .*line 4: .*; and 2 more\n$/)
})

test('text in another encoding is used, with a warning', async () => {
  const content = Buffer.from(`${line(1)}\n${line(2).replace('"name":"span', '\n"name":"né')}`, 'latin1')
  expect(await batchesIn(write('old.json', content))).toEqual([['span 1', 'n\ufffd 2']])
  expect(stderr).toContain('old.json: line 3: not UTF-8')
})

test('a file of metrics is passed over, also when it is named', async () => {
  expect(await batchesIn(write('m.json', '{"resourceMetrics":[]}'), write('t.json', line(1)))).toEqual([['span 1']])
  expect(stderr).toContain('m.json: holds only metrics')
})

test('one large request is handed on in batches, in its order', async () => {
  const attributes = { text: 'x'.repeat(2 ** 20) }
  const spans = times(12, (index) => span({ id: index + 1, name: String(index), attributes }))
  const batches = await batchesIn(write('large.json', JSON.stringify(request(spans))))
  expect(batches.map(({ length }) => length)).toEqual([8, 4])
  expect(batches.flat()).toEqual(times(12, String))
})

test('a failure to store is not taken for a fault of the file', async () => {
  write('a.json', line(1))
  await expect(readInputs([folder.path], () => Promise.reject(new Error('disk full')))).rejects.toThrow('disk full')
})

test('progress shows only on a terminal, and makes way for warnings', async () => {
  const progress = { label: 'Reading', share: 0.5, detail: '1.0 MB of 2.0 MB' }
  const bar = progressLine(progress)
  expect(bar).toBe('Reading  ████████████░░░░░░░░░░░░  50%  1.0 MB of 2.0 MB')
  const { isTTY } = process.stderr
  try {
    process.stderr.isTTY = false
    await withProgress(new Promise((resolve) => setTimeout(resolve, 300)), () => progress)
    expect(stderr).toBe('')
    process.stderr.isTTY = true
    await withProgress(
      vi.waitUntil(() => stderr, { timeout: 10_000 }).then(() => warn('Skipped')),
      () => progress,
    )
    expect(stderr).toContain(`\r${bar}\u001b[K\r\u001b[KSkipped\n`)
  } finally {
    process.stderr.isTTY = isTTY
  }
})
