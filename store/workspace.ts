/** What people set up, and Tracehound's own notes. Small, private, and out of reach of any SQL that we did not write. */
export interface Workspace {
  /** Loads a collection whole. Each has one owner, who asks for it once. */
  collection<Value>(name: string): Promise<Collection<Value>>
  close(): Promise<void>
}

/** JSON values by key. A write resolves, and shows in `items`, once it is durable. */
export interface Collection<Value> {
  items: ReadonlyMap<string, Value>
  put(key: string, value: Value): Promise<void>
  remove(key: string): Promise<void>
}
