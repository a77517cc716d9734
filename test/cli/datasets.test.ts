import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Command } from 'commander'
import { afterAll, expect, test, vi } from 'vitest'
import { declareDatasets } from '../../cli/declare/datasets.ts'
import { setUpAssistant } from '../support/assistant.ts'
import { datasetAt, issueOf, linesOf } from '../support/datasets.ts'
import { tracehound } from '../support/process.ts'
import { finish } from '../support/script.ts'
import { scratchFolder } from '../support/server.ts'
import { traceIdOf } from '../support/traces.ts'

const app = setUpAssistant()
const folder = scratchFolder()
afterAll(folder.remove)

const local = (args, input = '') => tracehound(['datasets', ...args], { cwd: folder.path, input })

/** In this process, which spares the start of another. */
async function remote(...args) {
  const program = new Command().exitOverride()
  declareDatasets(program)
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
  try {
    await program.parseAsync(['datasets', ...args, '--server', app.server.url], { from: 'user' })
    return write.mock.calls.join('')
  } finally {
    write.mockRestore()
  }
}

test('with no server, a file goes in and comes out the same, and a bad one is named by line', async () => {
  const file = linesOf({ id: 'a', input: 'Où ?' }, { id: 'b', input: 'Two' })
  writeFileSync(join(folder.path, 'cases.jsonl'), `\ufeff${file}`, 'utf16le')
  expect((await local(['import', 'smoke', 'cases.jsonl'])).stdout).toBe('2 added. smoke has 2 cases, at version 1.\n')
  expect(await local(['import', 'smoke', '-', '--replace'], linesOf({ input: 'Fine' }, { id: 'c' }))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('line 2: input is missing'),
  })
  expect(await local(['export', 'smoke'])).toEqual({ code: 0, stdout: file, stderr: '' })
})

test('an issue is added by the start of its id, collected, varied, shown and deleted', async () => {
  const issueId = await issueOf(app.server, 'shop')
  expect(await remote('add', 'loops', '--issue', issueId.slice(0, 6), '--collect', '5')).toMatch(
    /^1 added\. loops has 1 case, at version 1\.\n.*up to 5 cases.*export loops > loops\.jsonl\n.*eval loops\.jsonl/s,
  )
  app.model.play(() => finish('Ruder.', { variations: [{ input: 'Boots, \u001b[2Jnow' }] }))
  expect((await local(['synthesise', 'loops', '--server', app.server.url])).stdout).toContain('Added 1 synthetic case')

  const shown = await remote('show', 'loops')
  expect(shown).toMatch(/\[synthetic\] Boots, \\u001b\[2Jnow +tool-loop stays quiet/)
  expect(shown).toContain('0 of up to 5 cases')
  expect(await remote()).toMatch(/^loops +2 +1 +2 .* yes$/m)
  expect(JSON.parse(await remote('show', 'loops', '--at', '1', '--json')).cases).toHaveLength(1)

  await remote('stop', 'loops')
  expect(await remote('remove', 'loops', traceIdOf(1))).toBe('1 removed. loops has 1 case, at version 3.\n')
  expect(await remote('restore', 'loops', '1')).toBe('1 added, 1 removed. loops has 1 case, at version 4.\n')
  expect((await datasetAt(app.server, 'loops').head()).collecting).toEqual([])
  await remote('delete', 'loops')
  await expect(remote('export', 'loops')).rejects.toThrow('no dataset loops')
  await expect(remote('add', 'loops', '--turn', traceIdOf(1), '--collect')).rejects.toThrow('Only an issue')
})
