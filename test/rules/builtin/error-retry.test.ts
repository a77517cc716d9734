import { ruleTable } from '../../support/rules.ts'
import { call, fail, say, times, together, user } from '../../support/traces.ts'

const refund = (error = 'gateway timeout', id = 1) => fail('refund', { id }, error)

ruleTable('error-retry', {
  rivals: ['tool-loop', 'repeated-call'],
  fires: [
    [
      'three failures',
      times(3, () => refund()),
      { expect: { spans: 3, severity: 'medium', wastedTokens: 240, message: 'failed 3 times: gateway timeout' } },
    ],
    ['many', times(12, () => refund()), { expect: { spans: 12, severity: 'high' } }],
    ['failures told only by the result', times(3, () => call('refund', { id: 1 }, { error: 'declined' }))],
    [
      'errors that differ',
      times(3, (i) => refund(`declined, reference ${i}`)),
      { expect: { title: 'refund is retried unchanged after it fails with "declined, reference …"' } },
    ],
    [
      'an error that quotes the arguments',
      times(3, () => fail('weather', { city: 'Oslo' }, 'No data for Oslo')),
      { expect: { title: 'weather is retried unchanged after it fails with "No data for …"' } },
    ],
    [
      'only reading and thinking in between',
      [refund(), call('get_order', { id: 1 }, 'paid'), refund(), call('ponder', { thought: 'hm' }, ''), refund()],
      { expect: { spans: 3 } },
    ],
    [
      'edits in between that failed',
      times(3, (i) => [fail('run_tests', {}, '1 failed'), fail('edit', { patch: i }, 'no match')]),
    ],
    ['sleeping in between', times(4, () => [refund(), call('sleep', { seconds: 1 }, 'ok')])],
    [
      'three failures before a success',
      [...times(3, () => refund()), call('refund', { id: 1 }, 'ok')],
      { expect: { spans: 3 } },
    ],
    [
      'an error that names a customer',
      times(3, () => refund('Card declined for Ada Example')),
      { expect: { title: 'refund is retried unchanged after it fails with "Card declined for …"' } },
    ],
  ],
  quiet: [
    ['two tries at a passing fault', times(2, () => refund())],
    [
      'fail, fix, retry',
      [
        fail('deploy', {}, 'no login'),
        call('login', {}, 'ok'),
        fail('deploy', {}, 'no build'),
        call('build', {}, 'ok'),
        fail('deploy', {}, 'no tag'),
        call('tag', {}, 'ok'),
        call('deploy', {}, 'ok'),
      ],
    ],
    ['failures of different calls', times(6, (i) => refund('declined', i))],
    ['failures side by side', [together(refund(), refund(), refund())]],
    ['a retry that the user asked for', times(3, () => [refund(), say('It failed.'), user('Try again')])],
    [
      'a flaky tool that works every other time',
      times(4, (i) => [fail('next_page', {}, 'timeout'), call('next_page', {}, `page ${i}`)]),
    ],
    [
      'waiting for a service to come up',
      times(5, () => [fail('health', {}, 'connection refused'), call('sleep', {}, 'ok')]),
    ],
  ],
})
