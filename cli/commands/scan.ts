import { IN_MEMORY, openDuckDB } from '../../store/duckdb/open.ts'
import { isAtLeast, type Severity } from '../../store/finding.ts'
import { loadConfig } from '../config.ts'
import { readInputs } from '../inputs.ts'
import { createLog } from '../log.ts'
import { printReport, type ScanReport } from '../report.ts'
import { print } from '../terminal.ts'
import { wire } from '../wiring.ts'

export interface ScanOptions {
  json?: boolean
  failOn?: Severity
  config?: string | undefined
}

/** The same path as a server's, on a database that lives in memory. */
export async function scanPaths(paths: string[], configFile?: string): Promise<ScanReport> {
  const config = loadConfig(configFile)
  const { engine, telemetry, close } = wire({
    telemetry: await openDuckDB(IN_MEMORY),
    config,
    log: createLog(),
  })
  try {
    const files = await readInputs(paths, ({ spans }) =>
      telemetry.append(spans.map((span) => ({ span, imported: true }))),
    )
    await engine.drain()
    const projects = await telemetry.reads.projects()
    const total = (count: 'turns' | 'spans' | 'otherTraces'): number =>
      projects.reduce((sum, project) => sum + project[count], 0)
    const findings = await telemetry.reads.findings()
    return { files, turns: total('turns'), spans: total('spans'), otherTraces: total('otherTraces'), findings }
  } finally {
    await close()
  }
}

export async function scan(paths: string[], { json, failOn, config }: ScanOptions): Promise<void> {
  const report = await scanPaths(paths, config)
  if (json)
    print(
      JSON.stringify({ ...report, findings: report.findings.map(({ name, input, ...finding }) => finding) }, null, 2),
    )
  else printReport(report)
  if (failOn && report.findings.some((finding) => isAtLeast(finding.severity, failOn))) process.exitCode = 1
}
