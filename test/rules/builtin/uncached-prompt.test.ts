import { ruleTable } from '../../support/rules.ts'
import { call, say, times } from '../../support/traces.ts'

const steps = [...times(3, (i) => call('read', { i }, 'x')), say('Done.')]
const usage = (input, cached) => ({
  modelAttributes: { 'gen_ai.usage.input_tokens': input, 'gen_ai.usage.cache_read.input_tokens': cached },
})
const longPrompt = {
  modelAttributes: { ...usage(6000, 0).modelAttributes, 'gen_ai.system_instructions': 'Be kind. '.repeat(2500) },
}

ruleTable('uncached-prompt', {
  fires: [
    [
      'a long prompt sent four times',
      steps,
      { ...usage(8000, 0), expect: { message: '4 calls sent the same long prompt, and 24,000 tokens' } },
    ],
    [
      'a long system prompt in turn after turn',
      [say('Hello.')],
      { ...longPrompt, usual: { 'cached-tokens': [0, 0, 0] }, expect: { message: 'in 4 turns' } },
    ],
  ],
  quiet: [
    ['a prompt that is cached', steps, usage(8000, 7000)],
    ['a short prompt', steps, usage(900, 0)],
    ['cache counts that were not sent', steps, usage(8000, undefined)],
    [
      'one miss of a prompt that is usually cached',
      [say('Hello.')],
      { ...longPrompt, usual: { 'cached-tokens': [5000, 0, 0] } },
    ],
  ],
})
