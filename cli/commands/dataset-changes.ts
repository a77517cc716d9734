import { readFile, stat } from 'node:fs/promises'
import { basename } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Answer, Task } from '../../api/types.ts'
import { LIMITS, MIB } from '../../evals/datasets/limits.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { type Client, callApi, readAnswer, withClient } from '../client.ts'
import { UsageError } from '../errors.ts'
import { watchForInterrupt } from '../interrupt.ts'
import { completeId } from '../issue-id.ts'
import { paint, print, printable, warn } from '../terminal.ts'
import { type Dataset, describeChange, getDataset, type Options, pathOf } from './datasets.ts'

type Changed = Answer<'POST /api/datasets/{name}/restore'>
type Adding = Partial<Record<'turn' | 'session' | 'project' | 'issue', string>> & {
  exchange?: number
  examples?: number
  collect?: number | true
}

const POLL_MS = 300

function report(name: string, changed: Changed, { json }: Options): void {
  const stands = `${name} has ${formatCount(changed.cases, 'case')}, at version ${changed.version}.`
  print(json ? JSON.stringify(changed) : `${describeChange(changed) || 'Nothing changed'}. ${stands}`)
}

export async function addCases(name: string, options: Options & Adding): Promise<void> {
  const { turn: turnId, session: sessionId, issue, exchange, project, examples, collect } = options
  if ([turnId, sessionId, issue].filter(Boolean).length !== 1)
    throw new UsageError('Give one of --turn, --session and --issue.')
  if (collect && !issue) throw new UsageError('Only an issue can be collected. Give --issue with --collect.')
  if (Number(collect) > LIMITS.collected) throw new UsageError(`--collect takes at most ${LIMITS.collected} cases.`)
  await withClient(options, { create: false }, async (client) => {
    const issueId = issue && (await completeId(client, issue))
    const source = { turnId, exchange, sessionId, project, issueId, examples }
    const added = await callApi<Answer<'POST /api/datasets/{name}/cases'>>(client, `${pathOf(name)}/cases`, source)
    for (const { turnId: skipped, reason } of added.skipped) warn(`Skipped ${skipped}: ${reason}`)
    report(name, added, options)
    if (collect) {
      const body = collect === true ? {} : { max: collect }
      const { collecting } = await callApi<Dataset>(client, `${pathOf(name)}/collecting/${issueId}`, body, 'PUT')
      const { max = 0 } = collecting.find((one) => one.issueId === issueId) ?? {}
      if (!options.json) print(`While a server runs, it adds the issue's new turns, up to ${formatCount(max, 'case')}.`)
    }
    if (options.json || added.cases === 0) return
    const file = `${name}.jsonl`
    print(paint('dim', `\nTo try a fix on them: tracehound datasets export ${name} > ${file}`))
    print(paint('dim', `and then: tracehound eval ${file} --prompt-file PROMPT, or --command "YOUR AGENT"`))
  })
}

export async function importDataset(
  name: string,
  file: string,
  options: Options & { replace?: boolean; note?: string },
): Promise<void> {
  const body = await readInput(file)
  const note = options.note ?? `Imported ${file === '-' ? 'a file' : basename(file)}`
  const query = new URLSearchParams({ mode: options.replace ? 'replace' : 'merge', note })
  const init = { method: 'POST', headers: { 'content-type': 'application/jsonl' }, body }
  const changed = await withClient(options, { create: true }, async (client) =>
    readAnswer<Changed>(client, await client.fetch(`${pathOf(name)}/import?${query}`, init)),
  )
  report(name, changed, options)
}

async function readInput(file: string): Promise<Buffer<ArrayBuffer>> {
  try {
    if (file === '-') return await buffer(process.stdin)
    if ((await stat(file)).size > LIMITS.fileBytes) throw new Error(`it is over ${LIMITS.fileBytes / MIB} MiB`)
    return await readFile(file)
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    throw new UsageError(`Cannot import ${file}: ${code === 'ENOENT' ? 'no such file' : message}`)
  }
}

export async function synthesise(
  name: string,
  ids: string[],
  options: Options & { each?: number; guidance?: string },
): Promise<void> {
  const body = { ids: ids.length > 0 ? ids : undefined, each: options.each, guidance: options.guidance }
  const task = await withClient(options, { create: false, runsAgents: true }, async (client) =>
    follow(client, await callApi<Task>(client, `${pathOf(name)}/synthesise`, body)),
  )
  process.exitCode = { done: 0, cancelled: 130, failed: 1, running: 1 }[task.state]
  if (options.json) print(JSON.stringify(task))
  else if (task.state === 'done') print(printable(task.note))
  else warn(task.note || 'It was cancelled, and nothing was added.')
}

async function follow(client: Client, begun: Task): Promise<Task> {
  const { signal } = watchForInterrupt(() => {
    process.exitCode = 130
  })
  const path = `/api/tasks/${begun.taskId}`
  let task = begun
  while (task.state === 'running') {
    await sleep(POLL_MS)
    task = await (signal.aborted ? callApi<Task>(client, `${path}/cancel`, {}) : callApi<Task>(client, path))
  }
  return task
}

async function change(name: string, route: string, body: object, options: Options): Promise<void> {
  const send = (client: Client): Promise<Changed> => callApi(client, `${pathOf(name)}/${route}`, body)
  report(name, await withClient(options, { create: false }, send), options)
}

export function removeCases(name: string, ids: string[], options: Options): Promise<void> {
  return change(name, 'remove', { ids }, options)
}

export function restore(name: string, version: number, options: Options): Promise<void> {
  return change(name, 'restore', { version }, options)
}

export async function stopCollecting(name: string, options: Options & { issue?: string }): Promise<void> {
  const start = options.issue?.trim().toLowerCase() ?? ''
  await withClient(options, { create: false }, async (client) => {
    const stopped = (await getDataset(client, name)).collecting.filter(({ issueId }) => issueId.startsWith(start))
    if (stopped.length === 0) throw new UsageError(`${name} collects no ${start ? 'such ' : ''}issue.`)
    for (const { issueId } of stopped) await callApi(client, `${pathOf(name)}/collecting/${issueId}`, {}, 'DELETE')
    const lines = stopped.map(({ title }) => printable(`Stopped collecting "${excerpt(title, 100)}".`))
    print(options.json ? JSON.stringify({ stopped }) : lines.join('\n'))
  })
}

export async function deleteDataset(name: string, options: Options): Promise<void> {
  await withClient(options, { create: false }, (client) => callApi(client, pathOf(name), {}, 'DELETE'))
  print(options.json ? '{}' : `Deleted ${name}.`)
}
