// These stand apart from tracing.ts, which is slow to load.

/** The project of our own agents' traces. */
export const OWN_PROJECT = 'tracehound'
export const ASSISTANT = 'assistant'
export const INVESTIGATOR = 'investigator'
/** The investigator's name while it works on our own traces. */
export const SELF_INVESTIGATOR = 'investigator-self'
