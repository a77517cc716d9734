import type { Answer, BodyOf } from '../../api/types.ts'
import { callApi, type Destination, withClient } from '../client.ts'
import { print, printTable, warn } from '../terminal.ts'

type Keys = Answer<'GET /api/keys'>
type Options = Destination & { json?: boolean }

export async function listKeys(options: Options): Promise<void> {
  const answer = await withClient(options, { create: false }, (client) => callApi<Keys>(client, '/api/keys'))
  if (options.json) return print(JSON.stringify(answer))
  if (answer.keys.length === 0) return print(describeNone(answer))
  const rows = answer.keys.map(({ name, role, project, createdAt }) => [
    name,
    role,
    project ?? '',
    new Date(createdAt).toISOString().slice(0, 10),
  ])
  printTable([['name', 'role', 'project', 'made'], ...rows], [])
}

export async function createKey(
  name: string,
  options: Options & Omit<BodyOf<'POST /api/keys'>, 'name'>,
): Promise<void> {
  const { role, project } = options
  const answer = await withClient(options, { create: true }, (client) =>
    callApi<Answer<'POST /api/keys'>>(client, '/api/keys', { name, role, project }),
  )
  // Alone on standard output, so that a script can take it.
  print(options.json ? JSON.stringify(answer) : answer.key)
  warn(`Copy the ${role} key now: it is not shown again. The server requires a key of everyone, on loopback too.`)
}

export async function revokeKey(name: string, options: Options): Promise<void> {
  const answer = await remove(`/api/keys/${encodeURIComponent(name)}`, options)
  if (options.json) return print(JSON.stringify(answer))
  print(`The key ${name} is revoked.${answer.keys.length === 0 ? ` ${describeNone(answer)}` : ''}`)
}

export async function resetKeys(options: Options): Promise<void> {
  const answer = await remove('/api/keys', options)
  print(options.json ? JSON.stringify(answer) : describeNone(answer))
}

function remove(path: string, options: Options): Promise<Keys> {
  return withClient(options, { create: false }, (client) => callApi<Keys>(client, path, {}, 'DELETE'))
}

function describeNone({ keysRequired }: Keys): string {
  return keysRequired
    ? 'There are no keys, so nobody is let in. Make one with "tracehound keys create NAME --role admin".'
    : 'There are no keys, and none is needed on loopback.'
}
