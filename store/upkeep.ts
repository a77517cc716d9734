/** The care of a database that is a file. */
export interface Upkeep {
  usage(): Promise<DiskUsage>
  /** Frees what deleted rows took, as far as that needs no copy, and estimates the size that a copy would have. */
  reclaim(): Promise<number>
  /** Writes what it holds at one moment to a new file on the same disk. Reads and writes go on meanwhile. */
  copyTo(file: string): Promise<void>
  /** Replaces the file by a copy, which has no trace of what was deleted. All reads and writes wait meanwhile. */
  compact(): Promise<void>
}

export interface DiskUsage {
  /** Of the file's bytes, those that new rows will take before it grows. */
  freeBytes: number
}

/** The care of a database that is a server, which looks after its own disks and copies. */
export interface ServerUpkeep {
  /**
   * Has the server delete what arrived more than so many days ago, or nothing. What people have labelled or marked until
   * now is spared, so it is called again and again. Resolves to the number of turns that it had to delete itself.
   */
  expireAfter(days: number | undefined): Promise<number>
  /** Takes the bytes of deleted rows out of its files. */
  compact(): Promise<void>
}

export function isFile(upkeep: Upkeep | ServerUpkeep): upkeep is Upkeep {
  return 'copyTo' in upkeep
}
