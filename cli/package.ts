import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

// The package finds itself by name, which works from the sources and from dist/ alike.
const require = createRequire(import.meta.url)

export const VERSION: string = require('tracehound/package.json').version
const ROOT = dirname(require.resolve('tracehound/package.json'))
export const WEB_ROOT: string = join(ROOT, 'dist', 'web')
export const EVAL_SKILLS_ROOT: string = join(ROOT, 'evals', 'skills')
export const SKILLS_ROOT: string = join(ROOT, 'agent', 'skills')
