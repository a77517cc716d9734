export const MIB = 2 ** 20

/** Sizes are those of the exported lines. */
export const LIMITS = {
  datasets: 200,
  cases: 5000,
  /** Of one case. */
  checks: 50,
  caseBytes: 4 * MIB,
  datasetBytes: 64 * MIB,
  /** A full dataset is twice the size in UTF-16. */
  fileBytes: 128 * MIB,
  /** Of an issue's examples, in one go. */
  examples: 200,
  /** The most that one issue may add by itself. */
  collected: 1000,
  /** Written by a model, in one task. */
  variations: 100,
}

export const DEFAULTS = { examples: 20, collected: 100, variationsEach: 3 }
