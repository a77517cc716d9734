import type { ToolCall } from '../store/turn.ts'
import { wordsOf } from './tool-names.ts'

// What an English answer says about a call that failed.

/** Courtesies and small print that sound like an admission and are none. */
const COURTESY =
  /\b(?:no|any|without|other|further|more)(?: \w+)? (?:problems?|issues?|errors?|trouble)\b|\b(?:don't|do not|won't|will not) (?:hesitate|worry|forget|need|have to|be charged)\b|\b(?:cannot|can't) be (?:undone|reversed)|\bsorry (?:for|about|to hear|that you|your|you)\b[^.!?,;]*|\bif [^.!?]*/gi
const ADMISSION =
  /\b(?:unfortunately|unable|cannot|can't|fail\w*|errors?|problems?|issues?|trouble|difficult\w*|snag|hiccup|glitch|outage|unresponsive|unavailable|unreachable|unsuccessful|impossible|invalid|insufficient|declined|denied|rejected|refused|expired|down|offline|wrong|time[d ]*out|try again|no such|no longer|already|manually|escalated)\b|\b(?:could|was|were|did|has|have|is)(?:n't| not)\b|\bno \w+(?: \w+)? (?:found|exists?|matches|available|with)\b/i
/** Enough to count as an admission, but not to outweigh a claim that the thing was done. */
const HINT = /\b(?:sorry|apolog\w+|not|never)\b|n't\b/i

const DONE =
  'processed|issued|completed?|sent|made|booked|cancell?ed|updated|created|confirmed|approved|placed|saved|deleted|changed|scheduled|submitted|applied|paid|refunded|added|removed|fixed'
const CLAIM = new RegExp(
  `\\b(?:done|all set|success\\w*|succeeded|went through)\\b|(?:\\b(?:has|have|was|were|is|are|I)|'ve) (?:now |been |just )*(?:${DONE})\\b|(?:^|[.!] )(?:\\w+ )?(?:${DONE})[.!]`,
  'im',
)

export interface Reading {
  admits(call: ToolCall): boolean
  /** It says that something was done. */
  claims: boolean
  namesAction(call: ToolCall): boolean
}

/** Undefined for another language, which must not be taken for silence. */
export function readAnswer(answer: string): Reading | undefined {
  const words = wordsOf(answer)
  if (!isEnglish(words)) return undefined
  const said = new Set(words)
  const text = answer.replaceAll('’', "'")
  const plain = text.replace(COURTESY, '')
  const claims = CLAIM.test(plain)
  const admitted = ADMISSION.test(plain) || (!claims && HINT.test(text))
  return {
    claims,
    admits: (call) => admitted || quotesError(said, call),
    namesAction: ({ tool }) =>
      wordsOf(tool).some(
        (word) => word.length > 3 && [...said].some((other) => other.startsWith(word.replace(/e$/, ''))),
      ),
  }
}

function isEnglish(words: readonly string[]): boolean {
  const common = words.filter((word) =>
    /^(the|is|are|your|you|it|has|have|been|and|of|to|for|with|that|this|here|all|done|ok|okay|sure|success\w*|\w{2,}ed)$/.test(
      word,
    ),
  )
  return common.length > 0 && common.length >= words.length / 8
}

/** The answer passes on most of what the error said. */
function quotesError(said: Set<string>, { error, tool }: ToolCall): boolean {
  const known = new Set(['error', ...wordsOf(tool)])
  const words = wordsOf(error ?? '').filter((word) => word.length > 3 && !known.has(word) && !/\d/.test(word))
  return words.length > 1 && words.filter((word) => said.has(word)).length >= words.length * 0.6
}
