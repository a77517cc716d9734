import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { request, times } from '../support/traces.ts'
import { census, createSender, folderForTest, looping, serve, whole } from './harness.ts'

const KILLS = 50
const TURNS = 4

test(`${KILLS} kills under load lose no acknowledged span, and leave none unscanned or doubled`, async () => {
  const data = folderForTest()
  // Each request has the first half of some turns and the second half of others, so turns straddle the kills.
  const half = (group, from, to) => times(TURNS, (index) => looping(group * TURNS + index + 1).slice(from, to))
  const sender = createSender((number) => [...half(number, 0, 6), ...(number > 0 ? half(number - 1, 6, 12) : [])])
  for (let kill = 0; kill < KILLS; kill++) {
    const server = await serve(data)
    const before = sender.acknowledged.size
    const load = sender.load(server)
    await vi.waitUntil(() => sender.acknowledged.size > before, { timeout: 60_000, interval: 2 })
    // So that the kills fall in every stage of committing and scanning.
    await sleep((kill * 37) % 250)
    await server.stop('SIGKILL')
    await load
    expect(server.output.stderr).not.toContain('"error"')
  }

  // Only what was never acknowledged is sent again.
  const server = await serve(data)
  await sender.finish(server)
  const groups = sender.acknowledged.size
  await server.send(request(half(groups - 1, 6, 12)))
  expect(await census(server)).toEqual(whole(groups * TURNS))
}, 600_000)
