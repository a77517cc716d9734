import { promptNameOfSkill } from '../../agent/wording.ts'
import type { Answer } from '../../api/types.ts'
import { excerpt } from '../../store/format.ts'
import { callApi, type Destination, withClient } from '../client.ts'
import { readPromptFile } from '../prompt-file.ts'
import { formatUtc, paint, print, printable, printSection, printTable, withPlainSpaces } from '../terminal.ts'

type Options = Destination & { json?: boolean }
type Prompt = Answer<'GET /api/prompts/{name}'>

const KINDS = { user: 'yours', agent: "Tracehound's", skill: 'skill' }
const OUTDATED = 'The built-in text has changed since the version in use was derived from it.'

function pathOf(name: string, rest = '', query: Record<string, number | undefined> = {}): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${value}`))
  return `/api/prompts/${encodeURIComponent(name)}${rest}?${given.join('&')}`
}

/** Prints the answer as JSON, or has `tell` put it in words. */
async function ask<Given>(
  options: Options & { create?: boolean },
  path: string,
  body: object | undefined,
  tell: (answer: Given) => void,
): Promise<void> {
  const { create = false, json } = options
  const answer = await withClient(options, { create }, (client) => callApi<Given>(client, path, body))
  if (json) print(printable(JSON.stringify(answer, null, 2)))
  else tell(answer)
}

/** A program that reads it must get the very text, and a terminal must not be steered by it. */
function forOutput(text: string): string {
  return process.stdout.isTTY ? printable(withPlainSpaces(text)) : text
}

export function listPrompts(options: Options): Promise<void> {
  return ask<Answer<'GET /api/prompts'>>(options, '/api/prompts', undefined, ({ prompts }) => {
    const rows = prompts.map(({ name, kind, inUse, latest, isOutdated, description }) => [
      name,
      KINDS[kind],
      String(inUse),
      String(latest),
      isOutdated ? OUTDATED : excerpt(description, 70),
    ])
    printTable([['prompt', 'kind', 'in use', 'latest', ''], ...rows], [false, false, true, true])
  })
}

export function showPrompt(name: string, options: Options): Promise<void> {
  return ask<Prompt>(options, pathOf(name), undefined, ({ inUse, versions, switches, isOutdated }) => {
    print(paint('bold', printable(`${name}: version ${inUse} is in use.`)))
    if (isOutdated) print(OUTDATED)
    print()
    const rows = versions.map(({ version, origin, parent, savedAt, note }) => [
      `${version === inUse ? '* ' : ''}${version}`,
      origin,
      String(parent ?? ''),
      savedAt === null ? '' : formatUtc(savedAt),
      excerpt(note, 100),
    ])
    printTable([['version', 'origin', 'parent', 'saved', 'note'], ...rows], [true, false, true])
    printSection(
      'Switches',
      switches.map(
        ({ at, from, to, user, isBack }) =>
          `${formatUtc(at)}  ${from} ${isBack ? 'back ' : ''}to ${to}, by ${excerpt(user)}`,
      ),
    )
  })
}

export function getPrompt(name: string, version: number | undefined, options: Options): Promise<void> {
  return ask<{ text: string }>(options, pathOf(name, '/text', { version }), undefined, ({ text }) =>
    print(forOutput(text)),
  )
}

export async function savePrompt(
  name: string,
  file: string,
  { note, parent, ...options }: Options & { note?: string; parent?: number },
): Promise<void> {
  const body = { text: await readPromptFile(file, name.startsWith(promptNameOfSkill('')), 'the path'), note, parent }
  return ask({ ...options, create: true }, pathOf(name, '/versions'), body, tellSaved)
}

export function liftPrompt(
  turnId: string,
  { name, exchange, ...options }: Options & { name?: string; exchange?: number },
): Promise<void> {
  return ask(options, '/api/prompts/lift', { turnId, name, exchange }, tellSaved)
}

function tellSaved({ name, version, isNew, inUse }: Answer<'POST /api/prompts/lift'>): void {
  const what = version === null ? `Tracehound's own prompt ${name}` : `version ${version} of ${name}`
  print(printable(isNew ? `Saved ${what}.` : `That is ${what}, so nothing was saved.`))
  if ((version ?? inUse) === inUse) print(`Version ${inUse} is in use.`)
  else print(printable(`Version ${inUse} stays in use. To switch: tracehound prompts use ${name} ${version}`))
}

export function diffPrompt(
  name: string,
  versions: Record<string, number | undefined>,
  options: Options,
): Promise<void> {
  const path = pathOf(name, '/diff', versions)
  return ask<Answer<'GET /api/prompts/{name}/diff'>>(options, path, undefined, ({ from, patch }) => {
    if (!patch) return print(`Nothing changes from version ${from}.`)
    for (const line of forOutput(patch).split('\n'))
      print(line.startsWith('+') ? paint('green', line) : line.startsWith('-') ? paint('red', line) : line)
  })
}

/** Without a version, it goes back. */
export function switchPrompt(name: string, version: number | undefined, options: Options): Promise<void> {
  return ask<Prompt>(
    options,
    pathOf(name, version === undefined ? '/back' : '/use'),
    { version },
    ({ inUse, previous }) => {
      print(printable(`Version ${inUse} of ${name} is in use.`))
      if (previous !== null) print(printable(`To go back to version ${previous}: tracehound prompts back ${name}`))
    },
  )
}
