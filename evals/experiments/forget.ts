import { traceIdsIn } from '../../store/clues.ts'
import type { Holding } from '../../store/erasure.ts'
import type { Revision, Workspace } from '../../store/workspace.ts'
import { type Case, familyOf } from '../case.ts'
import type { Experiment } from './experiment.ts'
import type { Lab } from './lab.ts'
import { caseFiles, type Entry, logOf, recordsOf } from './records.ts'

/** An experiment loses the chosen cases with their trials, and goes if it has no other. One that runs is cancelled. */
export async function trialsOf(
  workspace: Workspace,
  lab: Lab,
  choose: (cases: Case[]) => Set<string>,
): Promise<Holding> {
  const { journal } = workspace
  const stored = await workspace.collection<Experiment>('experiments')
  const found: { experimentId: string; ids: Set<string> }[] = []
  const traceIds: string[] = []
  let count = 0
  for (const { experimentId } of lab.list()) {
    const records = recordsOf(journal, experimentId)
    const ids = choose(await records.cases())
    if (ids.size === 0) continue
    found.push({ experimentId, ids })
    for (const entry of await journal.read<Entry>(logOf(experimentId))) {
      if (!ids.has(entry.caseId)) continue
      traceIds.push(...traceIdsIn(JSON.stringify(await records.trialAt(entry))))
      count++
    }
  }

  async function removeFrom(experimentId: string, ids: Set<string>): Promise<void> {
    const experiment = await lab.cancel(experimentId)
    const records = recordsOf(journal, experimentId)
    const before = await records.cases()
    const cases = before.filter(({ id }) => !ids.has(id))
    if (cases.length === 0) return lab.remove(experimentId)
    const places = new Map(cases.map(({ id }, at) => [id, at]))
    const files: Revision['files'] = new Map([...caseFiles(before).keys()].map((name) => [name, null]))
    for (const [name, value] of caseFiles(cases)) files.set(name, JSON.stringify(value))
    const entries: Revision['entries'] = new Map()
    for (const entry of await journal.read<Entry>(logOf(experimentId))) {
      if (places.has(entry.caseId)) entries.set(entry.seq, { ...entry, at: places.get(entry.caseId) })
      else files.set(entry.file, null)
    }
    await workspace.revise(logOf(experimentId), { entries, files })
    const latest = await records.entries()
    await stored.put(experimentId, {
      ...experiment,
      cases: cases.length,
      families: new Set(cases.map(familyOf)).size,
      total: cases.length * experiment.variants.length * experiment.repeats,
      done: latest.length,
      errors: latest.filter(({ outcome }) => outcome === 'error').length,
    })
  }

  return {
    what: 'experiment trials',
    count,
    traceIds,
    async remove() {
      for (const { experimentId, ids } of found) await removeFrom(experimentId, ids)
    },
  }
}
