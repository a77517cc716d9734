import fc from 'fast-check'

// The same cases on every run, so that a failure is the change's own. Set SEED to search further.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 4318) })
