import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { hand, investigating, REFUND_TITLE, refundTurn, reportOf } from '../support/investigator.ts'
import { startModelServer } from '../support/model-server.ts'
import { CLI, launch, tracehound } from '../support/process.ts'
import { scratchFolder, startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say, times } from '../support/traces.ts'

const loop = (trace) => agentTurn([...times(5, () => call('search', {}, '[]')), say('Nothing.')], { trace })

let model
let server
const run = (...args) => tracehound([...args, '--server', server.url])
async function sendLoop(project, trace) {
  await server.send(request(loop(trace), { 'service.name': project }))
  return (await server.get(`/api/issues?project=${project}`)).issues[0].issueId
}
beforeAll(async () => {
  model = await startModelServer('compatible', investigating())
  server = await startTestServer({ env: model.env })
})
afterAll(async () => {
  await server.close()
  await model.close()
})

test('a run is followed to its end, and the issues show what it found and reported', async () => {
  const cause = 'See [this](https://example.com/x).\u001b[2J'
  model.play(investigating({ explain: (job) => (job.values.length > 0 ? hand({ ...reportOf(job), cause }) : null) }))
  await server.send(request([...refundTurn(1), ...refundTurn(2), ...refundTurn(3, { issued: true })]))
  const { code, stdout, stderr } = await run('investigate', '--project', 'shop')
  expect(code).toBe(0)
  expect(stderr).toMatch(/> Reading 3 turns in shop\n.*never made.*> Explaining.*> Drafting/s)
  const [{ issueId }] = (await server.get('/api/issues?project=shop')).issues
  expect(stdout).toContain('Read 3 turns, and filed 2 findings, 1 report and 1 rule draft.')
  expect(stdout).toContain(`${REFUND_TITLE} (invented-fact, high, new issue)`)
  expect(stdout).toContain('Likely cause: See this (https://example.com/x).\\u001b[2J')
  expect(stdout).toContain('It catches 2 of the 2 turns that prompted it')
  expect(stdout).toContain(`${server.url}/issues/${issueId}`)
  expect(stdout).toMatch(/Spent [\d,]+ tokens, at an unknown price\.\n.*\/runs\//)

  const short = issueId.slice(0, 6)
  const [again, list, prompt] = await Promise.all([
    run('investigate', '--project', 'shop'),
    run('issues', '--project', 'shop'),
    run('issues', 'show', short, '--prompt'),
  ])
  expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining('Nothing to do in shop') })
  expect(list.stdout).toContain(`about 2  ${REFUND_TITLE} [by a model] [report]`)
  const { reports } = await server.get(`/api/issues/${issueId}/investigation`)
  expect(prompt.stdout).toBe(`${reports[0].prompt.replaceAll('\u001b', '\\u001b')}\n`)

  await run('issues', 'mute', short, '--reason', ' A person refunds these ')
  expect((await run('issues', 'show', short)).stdout).toMatch(
    /invented-fact, by a model.*having read 3.*Reason: A person refunds these\n.*medium confidence.*Fix to the prompt.*as filed.*In the browser: http:\S+\/issues\/\w{16}\n/s,
  )
})

test('a run that waits or fails ends with 1, and Ctrl-C cancels', async () => {
  const issueId = await sendLoop('troubled', 10)
  const explain = ['investigate', '--issue', issueId.slice(0, 6).toUpperCase()]
  await server.request('PUT', '/api/investigator', { dailyTokens: 0 })
  expect(await run(...explain)).toMatchObject({ code: 1, stderr: expect.stringMatching(/The run waits.*budget/is) })
  await server.request('PUT', '/api/investigator', { dailyTokens: 1e9 })

  model.play(() => ({ text: 'I will not.', stop: 'refusal' }))
  expect(await run(...explain)).toMatchObject({ code: 1, stderr: expect.stringContaining('The run failed: ') })

  model.play(() => ({ text: 'Let me think.', until: new Promise(() => {}) }))
  const { child, ended } = launch(CLI, [...explain, '--json', '--server', server.url])
  await vi.waitUntil(() => model.requests.length > 0, { timeout: 30_000 })
  child.kill('SIGINT')
  const { code, stdout } = await ended
  expect([code, JSON.parse(stdout)]).toMatchObject([130, { run: { state: 'cancelled' }, reports: [] }])
  expect(await run('issues', 'show', issueId, '--prompt')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has no report yet'),
  })
})

test('with no server it opens the folder, and without a model it says how to set one', async () => {
  const folder = scratchFolder()
  const earlier = await startTestServer({ data: folder.path })
  await earlier.send(request(loop(20)))
  await earlier.close()
  const args = ['investigate', '--data', folder.path]
  expect(await tracehound(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('TRACEHOUND_MODEL') })

  model.play(investigating())
  const { code, stdout } = await tracehound(args, { env: model.env })
  expect([code, stdout]).toEqual([0, expect.stringContaining('All of it: tracehound issues show')])
  expect(stdout).not.toContain('http')
  folder.remove()
})
