import type { Rule } from '../rule.ts'
import { announcedStep } from './announced-step.ts'
import { bookkeeping } from './bookkeeping.ts'
import { contextGrowth } from './context-growth.ts'
import { costOutlier } from './cost-outlier.ts'
import { cutOffAnswer } from './cut-off-answer.ts'
import { emptyAnswer } from './empty-answer.ts'
import { errorRetry } from './error-retry.ts'
import { invalidArguments } from './invalid-arguments.ts'
import { oversizedResult } from './oversized-result.ts'
import { providerError } from './provider-error.ts'
import { rateLimitStorm } from './rate-limit-storm.ts'
import { repeatedCall } from './repeated-call.ts'
import { slowStep } from './slow-step.ts'
import { slowTurn } from './slow-turn.ts'
import { toolLoop } from './tool-loop.ts'
import { uncachedPrompt } from './uncached-prompt.ts'
import { unfinishedTurn } from './unfinished-turn.ts'
import { unknownTool } from './unknown-tool.ts'
import { unreportedFailure } from './unreported-failure.ts'

export const BUILTIN_RULES: Rule[] = [
  toolLoop,
  errorRetry,
  repeatedCall,
  slowTurn,
  slowStep,
  unreportedFailure,
  emptyAnswer,
  cutOffAnswer,
  announcedStep,
  unfinishedTurn,
  unknownTool,
  invalidArguments,
  providerError,
  rateLimitStorm,
  oversizedResult,
  contextGrowth,
  bookkeeping,
  uncachedPrompt,
  costOutlier,
]
