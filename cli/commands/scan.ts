import { remedyFor } from '../../collector/conventions/index.ts'
import { describeCoverage } from '../../rules/coverage.ts'
import { isAtLeast, type Severity } from '../../store/finding.ts'
import { type Config, loadConfig } from '../config.ts'
import { openInMemory } from '../data-folder.ts'
import { readInputs } from '../inputs.ts'
import { createLog } from '../log.ts'
import { whileScanning } from '../progress.ts'
import { printReport, type ScanReport } from '../report.ts'
import { print } from '../terminal.ts'
import { wire } from '../wiring.ts'

export interface ScanOptions {
  json?: boolean
  failOn?: Severity
  config?: string | undefined
}

/** The same path as a server's, on a database that lives in memory. */
export async function scanPaths(paths: string[], config: Config): Promise<ScanReport> {
  const { engine, telemetry, rulebook, close } = await wire({ stores: await openInMemory(), config, log: createLog() })
  try {
    const files = await readInputs(paths, (spans) => telemetry.append(spans.map((span) => ({ span, imported: true }))))
    await whileScanning(engine.drain(), engine.pending)
    const projects = await telemetry.reads.projects()
    const total = (count: 'turns' | 'spans'): number => projects.reduce((sum, project) => sum + project[count], 0)
    const edition = rulebook.current()
    return {
      turns: total('turns'),
      spans: total('spans'),
      files,
      findings: await telemetry.reads.findings(),
      issues: (await telemetry.issues.list({})).map((issue) => ({ ...issue, estimate: null })),
      totals: await telemetry.issues.totals(),
      coverage: describeCoverage(await telemetry.history.gaps({}), edition, remedyFor),
      failedRules: edition.entries
        .map(({ rule: { id } }) => ({ id, failure: rulebook.failureOf(id) }))
        .filter(({ failure }) => failure),
    }
  } finally {
    await close()
  }
}

export async function scan(paths: string[], { json, failOn, config }: ScanOptions): Promise<void> {
  const report = await scanPaths(paths, loadConfig(config))
  if (json) print(JSON.stringify(report, null, 2))
  else printReport(report)
  if (failOn && report.findings.some((finding) => isAtLeast(finding.severity, failOn))) process.exitCode = 1
}
