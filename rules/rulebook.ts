import type { Dialect } from '../store/dialects.ts'
import type { Finding } from '../store/finding.ts'
import { stableId } from '../store/ids.ts'
import { type SqlDoor, SqlError } from '../store/sql.ts'
import type { Telemetry } from '../store/telemetry.ts'
import type { Turn } from '../store/turn.ts'
import type { Workspace } from '../store/workspace.ts'
import { BUILTIN_RULES } from './builtin/index.ts'
import { type CustomRule, dialectProblem, type RuleFile } from './custom/definition.ts'
import { asRule } from './custom/rule.ts'
import { PRESETS } from './presets.ts'
import { type ReplayScan, scanReplays } from './replays.ts'
import type { Rule } from './rule.ts'
import { type Scanner, scanTurns } from './scan.ts'
import { createResolver, type Override, type Resolve, type RuleSettings } from './settings.ts'

/** What the config file and the rule files say. */
export interface RuleConfig extends RuleSettings {
  ruleFiles: RuleFile[]
}

/** Some of one rule's options, for everything or for one project, agent or tool. */
export type RuleTuning = Omit<Override, 'rules'> & { options: Record<string, unknown> }

export interface RuleFailure {
  error: string
  hint: string
  at: number
  /** How many turns it has left unchecked. */
  turns: number
}

type StoredFailure = RuleFailure & { edition: string; paused: boolean }

export interface RuleEntry {
  rule: Rule
  source: 'builtin' | 'file' | 'saved'
  custom: (CustomRule & Partial<RuleFile>) | undefined
}

/** The rules and their settings at one moment. */
export interface Edition {
  /** Changes whenever the same turn could get other findings. */
  id: string
  entries: RuleEntry[]
  resolve: Resolve
  config: RuleConfig
  check(turns: Turn[]): Promise<Finding[]>
  /** For turns in another store, behind that door. A rule that fails on them is neither marked nor paused. */
  checkReplays(turns: Turn[], door: SqlDoor): Promise<ReplayScan>
}

export type Draft = Pick<Edition, 'entries' | 'resolve'>

/** The built-in rules, the user's own, and their settings from the config file and from the web app. */
export interface Rulebook {
  current(): Edition
  configure(config: RuleConfig): void
  tuningsOf(id: string): RuleTuning[]
  failureOf(id: string): RuleFailure | null
  /** The rules as they would be after `tune`. Nothing is saved. */
  draft(id: string, tunings: RuleTuning[]): Draft
  tune(id: string, tunings: RuleTuning[]): Promise<void>
  /** A rule that is saved again stays with the issue that it was drafted for. */
  save(rule: CustomRule): Promise<void>
  remove(id: string): Promise<void>
}

export interface RulebookOptions {
  telemetry: Pick<Telemetry, 'history' | 'sql'>
  workspace: Workspace
  config: RuleConfig
  onChange(): void
  /** A built-in rule threw, which is a bug of ours. */
  onBug(error: unknown, about: { rule: string; turnId: string }): void
}

export async function openRulebook({
  telemetry,
  workspace,
  config,
  onChange,
  onBug,
}: RulebookOptions): Promise<Rulebook> {
  const { dialect } = telemetry.sql
  const saved = await workspace.collection<CustomRule>('rules')
  const tunings = await workspace.collection<RuleTuning[]>('rule-tunings')
  // A failure stands until the rules change, since until then the turns that it struck stay unchecked.
  const failures = await workspace.collection<StoredFailure>('rule-failures')
  // A restart gives a paused rule another go, on the turns that it missed too.
  const resumptions = await workspace.collection<number>('rule-resumptions')
  for (const [id, { paused }] of failures.items) {
    if (!paused) continue
    await resumptions.put(id, Date.now())
    await failures.remove(id)
  }
  let edition = publish(config)

  function failureIn(editionId: string, ruleId: string): StoredFailure | undefined {
    const failure = failures.items.get(ruleId)
    return failure?.edition === editionId ? failure : undefined
  }

  function running(entries: RuleEntry[], editionId: string): RuleEntry[] {
    return entries.filter(({ rule }) => !failureIn(editionId, rule.id)?.paused)
  }

  function publish(given: RuleConfig): Edition {
    const entries = listEntries(given.ruleFiles, [...saved.items.values()], dialect)
    const settings = withTunings(given, tunings.items)
    const resolve = createResolver(settings)
    const customs = entries.flatMap(({ custom }) =>
      custom
        ? [[custom.id, custom.sql, custom.title, custom.severity, custom.enabled, custom.issue, custom.problem]]
        : [],
    )
    const id = stableId(
      JSON.stringify([BUILTIN_RULES.map((rule) => rule.id), settings, customs, [...resumptions.items].sort()]),
    )

    const scannerOn = (door: SqlDoor): Scanner => ({
      entries: running(entries, id),
      resolve,
      history: telemetry.history,
      runSql: (sql, turnIds) => door.runOnTurns(sql, turnIds, 'engine'),
      onBug,
    })

    async function check(turns: Turn[]): Promise<Finding[]> {
      const { findings, failed } = await scanTurns(turns, scannerOn(telemetry.sql))
      for (const [ruleId, { error, turns: missed }] of failed) {
        await failures.put(ruleId, {
          ...describeFailure(error),
          at: Date.now(),
          turns: missed + (failureIn(id, ruleId)?.turns ?? 0),
          edition: id,
        })
      }
      return findings
    }

    function checkReplays(turns: Turn[], door: SqlDoor): Promise<ReplayScan> {
      const scanner = scannerOn(door)
      return scanReplays(
        turns,
        scanner,
        entries.filter((entry) => !scanner.entries.includes(entry)),
      )
    }

    return { id, entries, resolve, config: given, check, checkReplays }
  }

  function republish(given = edition.config): void {
    edition = publish(given)
    onChange()
  }

  return {
    current: () => edition,
    configure: republish,
    tuningsOf: (id) => tunings.items.get(id) ?? [],
    failureOf(id) {
      const { custom } = edition.entries.find(({ rule }) => rule.id === id) ?? {}
      if (custom?.problem) return { error: custom.problem, hint: mendingOf(custom, dialect), at: Date.now(), turns: 0 }
      const failure = failureIn(edition.id, id)
      if (!failure) return null
      const { error, hint, at, turns } = failure
      return { error, hint, at, turns }
    },
    draft: (id, all) => ({
      entries: running(edition.entries, edition.id),
      resolve: createResolver(withTunings(edition.config, new Map(tunings.items).set(id, all))),
    }),
    async tune(id, all) {
      await (all.length > 0 ? tunings.put(id, all) : tunings.remove(id))
      republish()
    },
    async save(rule) {
      await saved.put(rule.id, { issue: saved.items.get(rule.id)?.issue, ...rule, dialect: rule.dialect ?? dialect })
      republish()
    },
    async remove(id) {
      await saved.remove(id)
      await tunings.remove(id)
      republish()
    },
  }
}

/** Of two equally narrow settings the later wins, so the web app's win over the file's, and those over the presets. */
function withTunings({ rules, overrides }: RuleSettings, tunings: ReadonlyMap<string, RuleTuning[]>): RuleSettings {
  const tuned = [...tunings]
    .sort()
    .flatMap(([id, all]) => all.map(({ options, ...target }) => ({ ...target, rules: { [id]: options } })))
  return { rules, overrides: [...PRESETS, ...overrides, ...tuned] }
}

/** An id names one rule: a built-in before a file's, and a file's before a saved one. */
function listEntries(files: RuleFile[], saved: CustomRule[], dialect: Dialect): RuleEntry[] {
  const entryOf = (source: RuleEntry['source'], given: CustomRule & Partial<RuleFile>): RuleEntry => {
    const problem = given.problem ?? dialectProblem(given, dialect)
    return {
      source,
      rule: asRule(problem ? { ...given, enabled: false } : given),
      custom: problem ? { ...given, problem } : given,
    }
  }
  const entries: RuleEntry[] = [
    ...BUILTIN_RULES.map((rule): RuleEntry => ({ rule, source: 'builtin', custom: undefined })),
    ...files.map((custom) => entryOf('file', custom)),
    ...saved.toSorted((a, b) => a.id.localeCompare(b.id)).map((custom) => entryOf('saved', custom)),
  ]
  return entries.filter((entry) => entries.find(({ rule }) => rule.id === entry.rule.id) === entry)
}

function mendingOf(custom: CustomRule & Partial<RuleFile>, dialect: Dialect): string {
  if (!custom.path) return 'Edit it, test it and save it again.'
  const isForeign = custom.problem === dialectProblem(custom, dialect)
  return `Mend ${custom.path}${isForeign ? `, and begin it with the line "-- dialect: ${dialect}"` : ''}.`
}

function describeFailure(error: unknown): Pick<StoredFailure, 'error' | 'hint' | 'paused'> {
  if (!(error instanceof SqlError)) {
    return { error: String(error), hint: "This is a bug in Tracehound. The server's log has more.", paused: false }
  }
  // Every batch would wait for it, and so would every other rule's findings.
  const paused = error.reason === 'timeout'
  const pause = paused ? 'The rule is paused until the rules change or the server restarts. ' : ''
  return { error: error.message, hint: pause + error.hint, paused }
}
