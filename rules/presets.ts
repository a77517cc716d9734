import type { Override } from './settings.ts'

const project = 'tracehound'

/** Settings for our own agents, where the rules' defaults would flag their normal work. The user's can replace them. */
export const PRESETS: Override[] = [
  // Nobody waits for these two. Their jobs differ too much in size to have a usual time or cost.
  {
    project,
    agent: 'investigator*',
    rules: {
      'slow-turn': { limitSeconds: 360, timesUsual: 0 },
      'slow-step': { modelLimitSeconds: 240 },
      'cost-outlier': { timesUsual: 0 },
    },
  },
  {
    project,
    agent: 'memory',
    rules: { 'slow-turn': { limitSeconds: 110, timesUsual: 0 }, 'slow-step': { modelLimitSeconds: 110 } },
  },
  // A checkpoint drops a skill's text, and tells the model to load it again.
  { project, tool: 'load_skill', rules: { 'repeated-call': { enabled: false } } },
]
