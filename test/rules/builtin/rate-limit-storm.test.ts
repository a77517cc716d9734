import { ruleTable } from '../../support/rules.ts'
import { idle, say, times } from '../../support/traces.ts'

const limited = (attributes) => say('', { modelError: 'Slow down', attributes })

ruleTable('rate-limit-storm', {
  fires: [
    [
      'refusals with waits between them',
      [...times(3, () => [say('', { modelError: 'Rate limit reached' }), idle(900)]), say('Hello.')],
      { expect: { severity: 'medium', spans: 3, wastedMs: 3000 } },
    ],
    [
      'refusals known only by their status, to the end',
      times(3, () => limited({ 'error.type': '429' })),
      { expect: { severity: 'high' } },
    ],
  ],
  quiet: [
    ['two refusals', [...times(2, () => limited({ 'error.type': '429' })), say('Hello.')]],
    ['other errors', times(3, () => limited({ 'error.type': '500' }))],
  ],
})
