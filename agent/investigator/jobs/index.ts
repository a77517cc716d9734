import type { JobKind } from '../runs.ts'
import { aim } from './aim.ts'
import type { Assign } from './assignment.ts'
import { draft } from './draft.ts'
import { explain } from './explain.ts'
import { hunt, read } from './search.ts'

export const JOBS: Record<JobKind, Assign> = { aim, explain, hunt, read, draft }
