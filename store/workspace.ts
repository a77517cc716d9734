import type { Upkeep } from './upkeep.ts'

/** What people set up, and Tracehound's own notes. Small, private, and out of reach of any SQL that we did not write. */
export interface Workspace {
  /** Loads a collection whole. All who ask for a name get the same one. */
  collection<Value>(name: string): Promise<Collection<Value>>
  journal: Journal
  /** Reads all of it, and tells where a text passes the test. Values are given to it as JSON. */
  search(test: (text: string) => boolean): Promise<{ collections: Set<string>; logs: Set<string> }>
  /** Makes several changes to one log, all or none. */
  revise(log: string, revision: Revision): Promise<void>
  upkeep: Upkeep
  close(): Promise<void>
}

export interface Revision {
  /** In place of all that it has, by `seq`. */
  entries: Map<number, object>
  /** By name. Null deletes a file, and one that is not named stays. */
  files: Map<string, string | null>
}

/** Append-only logs, each with the large texts that belong to it. Unlike a collection, none is held in memory. */
export interface Journal {
  /** Resolves once the entry is durable. */
  append(log: string, seq: number, entry: object): Promise<void>
  read<Entry>(log: string): Promise<Entry[]>
  saveFile(log: string, name: string, text: string): Promise<void>
  readFile(log: string, name: string): Promise<string | null>
  /** With its files. */
  remove(log: string): Promise<void>
}

/** JSON values by key. A write resolves, and shows in `items`, once it is durable. */
export interface Collection<Value> {
  items: ReadonlyMap<string, Value>
  put(key: string, value: Value): Promise<void>
  /** For a value that was read a while ago: if its key has been removed since, it stays removed. */
  update(key: string, value: Value): Promise<void>
  remove(key: string): Promise<void>
}
