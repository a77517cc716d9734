import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createMemories } from '../../agent/harness/memory.ts'
import { parseSkill } from '../../agent/skills/file.ts'
import { loadConfig } from '../../cli/config.ts'
import { readPromptFile } from '../../cli/prompt-file.ts'
import { readLines } from '../../evals/datasets/lines.ts'
import { scratchFolder } from '../support/server.ts'

const onWindows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`

test.each([
  ['UTF-8 with a BOM', (text) => Buffer.from(onWindows(text))],
  ['UTF-16', (text) => Buffer.from(onWindows(text), 'utf16le')],
  ['UTF-16 with the high byte first', (text) => Buffer.from(onWindows(text), 'utf16le').swap16()],
])('each file that a person writes can be %s', async (_, encode) => {
  const folder = scratchFolder()
  onTestFinished(folder.remove)
  function save(name, text) {
    writeFileSync(join(folder.path, name), encode(text))
    return join(folder.path, name)
  }

  mkdirSync(join(folder.path, 'tracehound-rules'))
  save('tracehound-rules/large.sql', '-- title: Größe\nSELECT 1\n')
  expect(loadConfig(save('tracehound.yaml', 'closeAfterSeconds: 7\n'))).toMatchObject({
    closeAfterSeconds: 7,
    ruleFiles: [{ id: 'large', title: 'Größe', sql: '-- title: Größe\nSELECT 1' }],
  })
  expect(await readPromptFile(save('prompt.txt', 'Größe\nzählt\n'), false, 'it')).toBe('Größe\nzählt')
  expect(parseSkill(encode('---\ndescription: Größe\n---\nCount.\n'), 'size').description).toBe('Größe')
  expect(readLines(encode('{"input":"Größe"}\n'))).toMatchObject([{ input: 'Größe' }])

  const memories = createMemories(join(folder.path, 'memory'), (_, builtIn) => builtIn)
  await memories.write('ana', 'Old')
  save(join('memory', readdirSync(join(folder.path, 'memory'))[0]), 'Größe\nzählt\n')
  expect(await memories.read('ana')).toBe('Größe\nzählt')
})
