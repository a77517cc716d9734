import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { loadSkills } from '../../../agent/skills/load.ts'
import { EVAL_SKILLS_ROOT, SKILLS_ROOT } from '../../../cli/package.ts'
import { scratchFolder } from '../../support/server.ts'
import { agentTurn, call, fail, request, say, times, traceIdOf } from '../../support/traces.ts'
import { openTools, shopRequests } from '../tools/shop.ts'

const twoIssues = agentTurn(
  [...times(8, () => call('search', {}, 'nothing')), fail('refund', {}, 'card expired'), say('It is refunded.')],
  { trace: 61 },
)
const tools = await openTools([...shopRequests(), request(twoIssues)])
afterAll(tools.close)
const builtIn = await loadSkills([SKILLS_ROOT], tools.toolkit, (problem) => expect.fail(problem))

describe('the built-in skills', () => {
  it('bring every tool that is on demand', async () => {
    expect(builtIn.map(({ name }) => name)).toEqual([
      'compare',
      'cost',
      'investigate-turn',
      'latency',
      'triage-issues',
      'write-rule',
    ])
    const names = (given) => new Set(given.map(({ name }) => name))
    const ofEvals = await loadSkills([EVAL_SKILLS_ROOT], tools.toolkit, (problem) => expect.fail(problem))
    expect(names([...builtIn, ...ofEvals].flatMap((skill) => skill.tools))).toEqual(names(tools.toolkit.onDemand))
  })

  it.each(builtIn)(
    '$name has SQL that gives rows, and every tool that it names',
    async ({ instructions, tools: brought }) => {
      const blocks = [...instructions.matchAll(/```sql\n([^`]+)```/g)]
      expect(blocks.length).toBeGreaterThan(1)
      for (const [, block] of blocks) {
        const sql = block.replaceAll('PROJECT', 'shop').replaceAll('TURN_ID', traceIdOf(1))
        expect((await tools.value('run_sql', { sql })).row_count, sql).toBeGreaterThan(0)
        if (sql.includes('AS group_by'))
          expect((await tools.value('test_rule', { sql })).turns_matched, sql).toBeGreaterThan(0)
      }
      for (const tool of tools.toolkit.onDemand)
        if (instructions.includes(`\`${tool.name}\``)) expect(brought).toContain(tool)
    },
  )
})

describe("a user's skills", () => {
  function folderOf(files) {
    const { path, remove } = scratchFolder()
    onTestFinished(remove)
    const write = (name, content) => {
      mkdirSync(dirname(join(path, name)), { recursive: true })
      writeFileSync(join(path, name), content)
    }
    for (const [name, content] of Object.entries(files)) write(name, content)
    const [toolkit, warnings] = [{ ...tools.toolkit }, []]
    const load = async (...before) =>
      (await loadSkills([...before, path], toolkit, (problem) => warnings.push(problem))).map((skill) => ({
        ...skill,
        tools: skill.tools.map(({ name }) => name),
      }))
    return { path, write, load, warnings }
  }
  const skill = (header) => `---\n${header}\n---\nDo it.\n`
  const PLAIN = skill('description: Refunds')

  it.each([
    ['a BOM and CRLF', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`, {}],
    ['UTF-16', Buffer.from(`\ufeff${PLAIN}`, 'utf16le'), {}],
    [
      'other keys',
      skill('Name: Big Refunds\nlicense: MIT\nmetadata:\n  v: 1\nallowed-tools: Read\ndescription: "Refunds"'),
      { name: 'big-refunds' },
    ],
    ['a colon', skill('description: Use when: ticket #1\n  is open'), { description: 'Use when: ticket #1 is open' }],
    ['a leading quote', skill('description: "Refund" questions'), { description: '"Refund" questions' }],
    ['a block', skill('description: >\n  Refunds\ntools:'), {}],
    ['a list of tools', skill('description: Refunds\ntools:\n  - compare\n  - run_sql'), { tools: ['compare'] }],
    [
      'a string of tools',
      skill('description: Refunds\ntools: compare, test_rule'),
      { tools: ['compare', 'test_rule'] },
    ],
  ])('may have %s', async (_, content, expected) => {
    const { load, warnings } = folderOf({ 'My Refunds/skill.md': content, 'README.md': 'Ours', '.git/HEAD': '' })
    expect(await load()).toEqual([
      { name: 'my-refunds', description: 'Refunds', instructions: 'Do it.', tools: [], ...expected },
    ])
    expect(warnings).toEqual([])
  })

  it.each([
    ['bad/SKILL.md', 'Do it.', 'needs a "description:"'],
    ['bad/SKILL.md', '---\ndescription: x\nDo it.', 'no closing line'],
    ['bad/SKILL.md', '---\ndescription: x\n---', 'no instructions'],
    ['bad/SKILL.md', skill('description: x\ntools: [a'), 'not YAML'],
    ['bad/SKILL.md', PLAIN + 'x'.repeat(20_000), 'over 20 kB'],
    ['bad/SKILL.md/inside', '', 'not a file'],
    ['bad.md', PLAIN, join('NAME', 'SKILL.md')],
    ['other/SKILL.md', skill('name: good\ndescription: x'), 'has the name good too'],
  ])('skips a broken %s with one warning (%#)', async (name, content, problem) => {
    const { load, warnings } = folderOf({ 'good/SKILL.md': PLAIN, [name]: content })
    await load()
    expect(await load()).toMatchObject([{ name: 'good', description: 'Refunds' }])
    expect(warnings).toEqual([expect.stringContaining(problem)])
  })

  it('loads without a tool that does not exist', async () => {
    const { load, warnings } = folderOf({ 'a/SKILL.md': skill('description: x\ntools: [Bash, compare]') })
    expect(await load()).toMatchObject([{ tools: ['compare'] }])
    expect(warnings).toEqual([expect.stringContaining('loaded without bash. The tools are run_sql')])
  })

  it('replaces a built-in one with no restart, and needs no folder', async () => {
    const { path, load, write, warnings } = folderOf({})
    expect(await load(SKILLS_ROOT, join(path, 'missing'))).toHaveLength(6)
    write('cost/SKILL.md', PLAIN)
    expect((await load(SKILLS_ROOT)).filter(({ name }) => name === 'cost')).toMatchObject([{ instructions: 'Do it.' }])
    expect(warnings).toEqual([])
  })
})
