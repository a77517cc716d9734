/** The care of a database that is a file. */
export interface Upkeep {
  usage(): Promise<Usage>
  /** Frees what deleted rows took, as far as that needs no copy, and estimates the size that a copy would have. */
  reclaim(): Promise<number>
  /** Writes what it holds at one moment to a new file on the same disk. Reads and writes go on meanwhile. */
  copyTo(file: string): Promise<void>
  /** Replaces the file by a copy, which has no trace of what was deleted. All reads and writes wait meanwhile. */
  compact(): Promise<void>
}

export interface Usage {
  /** Of the file's bytes, those that new rows will take before it grows. */
  freeBytes: number
}
