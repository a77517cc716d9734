import { ruleTable } from '../../support/rules.ts'
import { call, idle, say, times, together, user } from '../../support/traces.ts'

const usual = { 'turn-ms': times(30, (i) => 2000 + i * 10) }
const report = (ms) => call('build_report', {}, 'ok', { ms })

ruleTable('slow-turn', {
  fires: [
    [
      'a slow tool',
      [report(226_800), say('Here.')],
      {
        expect: {
          severity: 'high',
          wastedMs: 167_000,
          tool: 'build_report',
          message: 'took 227 s (limit 60 s): 227 s in the tool build_report',
        },
      },
    ],
    [
      'a slow model',
      times(2, () => say('Hm.', { modelMs: 40_000 })),
      { expect: { severity: 'medium', message: '80 s in the model (2 calls)' } },
    ],
    ['idle time', [say('a'), idle(90_000), say('b')], { expect: { message: '90 s idle' } }],
    [
      'the longer of two parallel tools',
      [together(call('quick', {}, 'ok', { ms: 50_000 }), report(70_000))],
      { expect: { tool: 'build_report', message: ': 70 s in the tool build_report' } },
    ],
    [
      'a slow step inside a sub-agent',
      [call('researcher', {}, 'ok', { inside: [report(70_000), say('ok')] })],
      { expect: { tool: 'build_report' } },
    ],
    ['a tool that has no span', [report(70_000), say('Here.')], { toolSpans: false, expect: { tool: 'build_report' } }],
    [
      'a turn that is still running',
      [report(70_000)],
      { root: false, quiet: false, expect: { message: 'has run for 70 s' } },
    ],
    [
      "a code agent's run between two replies",
      [say('```py\nrun()\n```'), user('Observation: ok', 90_000), say('Done')],
    ],
    [
      'what is left after waiting for a person',
      [call('ask_user', {}, 'yes', { ms: 500_000 }), report(70_000)],
      { expect: { message: 'took 70 s (limit 60 s), not counting 500 s' } },
    ],
    [
      "an agent's own limit",
      [report(6000)],
      { config: { overrides: [{ agent: 'helper', rules: { 'slow-turn': { limitSeconds: 5 } } }] } },
    ],
    ['a turn far over its baseline', [report(20_000)], { usual, expect: { message: '(usually 2.1 s)' } }],
  ],
  quiet: [
    ['a turn of exactly the limit', [report(59_900)]],
    ['parallel tools that only add up to it', [together(report(40_000), report(40_000))]],
    ['waiting for approval', [call('request_approval', {}, 'yes', { ms: 600_000 }), say('Done.')]],
    [
      'waiting for an answer, with no span',
      [call('askUserQuestion', {}, 'yes', { ms: 600_000 }), say('Done.')],
      { toolSpans: false },
    ],
    ['a user who takes time to reply', [say('Which order?'), user('1001', 300_000), say('Shipped.')]],
    [
      "another project's limit",
      [report(6000)],
      { config: { overrides: [{ project: 'other', rules: { 'slow-turn': { limitSeconds: 5 } } }] } },
    ],
    ['too little history', [report(20_000)], { usual: { 'turn-ms': times(10, () => 2000) } }],
    [
      'turns that vary widely by nature',
      [report(20_000)],
      { usual: { 'turn-ms': times(40, (i) => (i % 4 ? 2000 : 15_000)) } },
    ],
    ['a few seconds over a tiny baseline', [report(3000)], { usual: { 'turn-ms': times(30, () => 200) } }],
    [
      'a baseline that is switched off',
      [report(20_000)],
      { usual, config: { rules: { 'slow-turn': { timesUsual: 0 } } } },
    ],
  ],
})
