import { readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

// A running server leaves its own key in its data folder, for the commands of the account that runs it. Whoever can
// read it could read the databases too, and it is worth nothing once the server has stopped.

const KEY_FILE = 'server-key'

export async function leaveKey(folder: string, key: string): Promise<void> {
  // A file that is there already would keep its own permissions.
  await removeKey(folder)
  await writeFile(join(folder, KEY_FILE), key, { mode: 0o600, flag: 'wx' })
}

export function removeKey(folder: string): Promise<void> {
  return rm(join(folder, KEY_FILE), { force: true })
}

export function keyLeftIn(folder: string): Promise<string | undefined> {
  return readFile(join(folder, KEY_FILE), 'utf8').catch(() => undefined)
}
