/** The project of our own agents' traces. It stands apart from tracing.ts, which is slow to load. */
export const OWN_PROJECT = 'tracehound'
