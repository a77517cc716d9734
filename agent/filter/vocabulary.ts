import type { Filter } from './reading.ts'
import { whole } from './tokens.ts'

// The English that the reader knows, besides times, amounts and names.

const sorted = (words: string): RegExp => whole(`(?:(?:sort|order)(?:ed)? by )?(?:${words})(?: first)?`)
const by = (measure: string): string => `(?:(?:sort|order)(?:ed)? )?by (?:${measure})`

const PHRASES: [RegExp, Filter][] = [
  [
    sorted(`slowest|longest[ -]running|longest turns?|took (?:the )?longest|${by('duration|latency')}`),
    { sort: 'slowest' },
  ],
  [sorted(`costliest|priciest|(?:most )?(?:expensive|costly)|highest cost|${by('cost|price')}`), { sort: 'costliest' }],
  [sorted('newest|latest|(?:most )?recent'), { sort: 'newest' }],
  [sorted('oldest|earliest'), { sort: 'oldest' }],
  [sorted(`longest|most turns|${by('turns')}`), { sort: 'longest' }],
  [sorted(`worst|flagged first|${by('severity')}`), { sort: 'flagged' }],
  [whole('flagged|flags|findings?|problems?|problematic|issues'), { flagged: true }],
  [whole('fail(?:s|ed|ing|ures?)?|error(?:s|ed|ing)?|exceptions?'), { failed: true }],
]

/** A rule is also known by its id, with or without the dashes. */
const RULE_WORDS: Record<string, string> = {
  'tool-loop': 'loop(?:s|ed|ing)?|stuck in (?:a loop|loops)',
  'error-retry': 'retr(?:y|ies|ied|ying)',
  'repeated-call': 'repeat(?:s|ed)|repetitions?|(?:duplicate|redundant) calls?',
  'slow-turn': 'slow',
  'slow-step': 'slow (?:tool |model )?calls?|slow tools',
  'unreported-failure': '(?:silent|hidden|unreported) (?:failures?|errors?)',
  'empty-answer': '(?:empty|blank) (?:answers?|repl(?:y|ies)|responses?)',
  'cut-off-answer': '(?:cut[ -]off|truncated)(?: answers?| repl(?:y|ies)| responses?)?',
  'unfinished-turn': 'unfinished',
  'unknown-tool': '(?:hallucinated|invented|made[ -]up) tools?',
  'invalid-arguments': '(?:bad|invalid|malformed) (?:arguments?|args)',
  'provider-error': '(?:model|llm) errors?',
  'rate-limit-storm': 'rate[ -]limit(?:s|ed|ing)?|throttl(?:ed|ing)',
  'oversized-result': '(?:huge|large|oversized) (?:results?|outputs?)|oversized',
  'context-growth': 'growing context|context bloat',
  'uncached-prompt': 'uncached|cache miss(?:es)?',
  'cost-outlier': 'cost spikes?|unusually expensive',
}
const RULES = Object.entries(RULE_WORDS).map(([rule, words]): [RegExp, Filter] => [whole(words), { rule }])

export function readVocabulary(phrase: string, rules: string[]): Filter | undefined {
  const known = [...PHRASES, ...RULES].find(([pattern]) => pattern.test(phrase))?.[1]
  return known?.rule && !rules.includes(known.rule) ? undefined : known
}

const NOUNS =
  'sessions?|conversations?|chats?|turns?|traces?|runs?|ones|calls?|tools?|models?|users?|projects?|rules?|agents?'
/** These ask for nothing unless they are counted. */
export const FILLER_NOUN: RegExp = whole(NOUNS)

/** Words that ask for nothing. */
export const FILLER: RegExp = whole(
  `show|me|find|list|get|give|see|please|i|we|want|only|just|all|any|every|everything|anything|the|a|an|my|our|some|
  ${NOUNS}|
  with|where|which|that|who|whose|what|when|there|it|they|and|&|but|also|in|on|at|of|for|from|by|to|during|
  is|are|was|were|be|been|has|have|had|having|got|did|do|does|hit|ran|happened|occurred|started|
  use[ds]?|using|called|calling|involving|took|takes?|taking|lasted|lasting|costs?|costing|duration|latency|-`.replace(
    /\s/g,
    '',
  ),
)

export const TEXT_CUE: RegExp = whole('mention(?:s|ed|ing)?|contain(?:s|ed|ing)?|says?|said|saying|about')
export const OR: RegExp = whole(String.raw`or|and/or|either|vs|versus|\|`)

/** It turns around what follows it. "Least" does so as surely as "not". */
export const NEGATION: RegExp = whole(
  `not?|non|none|never|neither|nor|without|w/o|zero|except|exclud(?:e|es|ing)|ignor(?:e|ing)|omit(?:ting)?|` +
    `skip(?:ping)?|hide|minus|unless|besides|outside|lacking|others?(?: than)?|rather than|instead of|apart from|aside from|` +
    String.raw`free of|least|less|fewest|fewer|cannot|\p{L}+n't|(?:did|do|does|is|are|was|were|has|have|had)nt|!=?`,
)
/** It turns around what comes before it. */
export const LATE_NEGATION: RegExp = whole('excluded|ignored|omitted|aside|free')
/** It is an opposite all by itself. */
export const OPPOSITE: RegExp = whole(String.raw`un-?flagged|non?-\S+|\S+-free|successful(?:ly)?|succeeded`)
