// Checks that folders import only in the directions that docs/architecture.md gives.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'

const MAY_IMPORT: Record<string, string[]> = {
  store: [],
  collector: ['store'],
  rules: ['store'],
  agent: ['store', 'rules'],
  evals: ['store', 'rules', 'agent'],
  api: ['store', 'collector', 'rules', 'agent', 'evals'],
  web: [],
  cli: ['store', 'collector', 'rules', 'agent', 'evals', 'api'],
}

const IMPORT = /\b(?:import|export)\s+(type\s+)?(?:[^'";]*?\sfrom\s+)?['"]([^'"]+)['"]|\bimport\(\s*['"]([^'"]+)['"]/g

function breachOf(file: string, specifier: string, typesOnly: boolean): string | undefined {
  const [folder = ''] = file.split(sep)
  if (/^@(duckdb|clickhouse)\//.test(specifier) && folder !== 'store') return 'only store/ has a database driver'
  if (!specifier.startsWith('.')) return undefined
  const target = relative('.', join(dirname(file), specifier))
  const [targetFolder = '', below] = target.split(sep)
  if (targetFolder === folder) return undefined
  if (folder === 'web')
    return target === join('api', 'types.ts') && typesOnly ? undefined : "web/ may import only the API's types"
  if (!MAY_IMPORT[folder]?.includes(targetFolder)) return `${folder}/ may not import ${targetFolder}/`
  return targetFolder === 'store' && (below === 'duckdb' || below === 'clickhouse') && folder !== 'cli'
    ? 'only cli/ chooses a database'
    : undefined
}

const files = Object.keys(MAY_IMPORT)
  .filter((folder) => existsSync(folder))
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
  .filter((file) => /\.tsx?$/.test(file))

const breaches = files.flatMap((file) => {
  const source = readFileSync(file, 'utf8')
  const found = [...source.matchAll(IMPORT)].map(([, type, fixed, lazy]) =>
    breachOf(file, fixed ?? lazy ?? '', Boolean(type)),
  )
  if (/\bprocess\.env\b/.test(source) && !file.startsWith(`cli${sep}`)) found.push('only cli/ reads the environment')
  return found.flatMap((breach) => (breach ? `${file}: ${breach}` : []))
})

console.log(breaches.join('\n') || `The imports of ${files.length} files go the right way.`)
process.exitCode = breaches.length > 0 ? 1 : 0
