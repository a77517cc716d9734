/** What people set up, and Tracehound's own notes. Small, private, and out of reach of any SQL that we did not write. */
export interface Workspace {
  /** Loads a collection whole. Each has one owner, who asks for it once. */
  collection<Value>(name: string): Promise<Collection<Value>>
  journal: Journal
  close(): Promise<void>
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
  remove(key: string): Promise<void>
}
