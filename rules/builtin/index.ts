import type { Rule } from '../rule.ts'
import { errorRetry } from './error-retry.ts'
import { repeatedCall } from './repeated-call.ts'
import { slowTurn } from './slow-turn.ts'
import { toolLoop } from './tool-loop.ts'

export const BUILTIN_RULES: Rule[] = [toolLoop, errorRetry, repeatedCall, slowTurn]
