import type { Answer } from '../../api/types.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { type Client, callApi, type Destination, readAnswer, withClient } from '../client.ts'
import { UsageError } from '../errors.ts'
import { formatUtc, paint, print, printable, printSection, printTable } from '../terminal.ts'

export type Options = Destination & { json?: boolean }
export type Dataset = Answer<'POST /api/datasets'>
type CasePage = Answer<'GET /api/datasets/{name}/cases'>

const VERSIONS_SHOWN = 10

export function pathOf(name: string): string {
  // These would name another route.
  if (/^\.{0,2}$/.test(name)) throw new UsageError(`"${name}" is no dataset's name. "tracehound datasets" lists them.`)
  return `/api/datasets/${encodeURIComponent(name)}`
}

export async function getDataset(client: Client, name: string): Promise<Dataset> {
  return (await callApi<Answer<'GET /api/datasets/{name}'>>(client, pathOf(name))).dataset
}

export async function listDatasets(options: Options): Promise<void> {
  const list = await withClient(options, { create: false }, (client) =>
    callApi<Answer<'GET /api/datasets'>>(client, '/api/datasets'),
  )
  if (options.json) return print(JSON.stringify(list, null, 2))
  if (list.datasets.length === 0) return print('There is no dataset yet. "tracehound datasets add --help" says how.')
  const rows = list.datasets.map(({ name, cases, synthetic, version, changedAt, collecting, description }) => [
    name,
    ...[cases, synthetic, version].map((number) => formatCount(number)),
    formatUtc(changedAt),
    collecting.some(({ added, max, problem }) => added < max && !problem) ? 'yes' : '',
    excerpt(description),
  ])
  const heading = ['dataset', 'cases', 'synthetic', 'version', 'changed', 'collecting', 'description']
  printTable([heading, ...rows], [false, true, true, true])
}

export async function showDataset(name: string, options: Options & { at?: number; search?: string }): Promise<void> {
  const shown = await withClient(options, { create: false }, async (client) => {
    const dataset = await getDataset(client, name)
    const { versions } = await callApi<Answer<'GET /api/datasets/{name}/versions'>>(client, `${pathOf(name)}/versions`)
    const version = options.at ?? dataset.version
    const cases: CasePage['cases'] = []
    for (let total = 1; cases.length < total; ) {
      const query = new URLSearchParams({ version: `${version}`, q: options.search ?? '', offset: `${cases.length}` })
      const page = await callApi<CasePage>(client, `${pathOf(name)}/cases?${query}&limit=1000`)
      cases.push(...page.cases)
      total = page.total
    }
    return { dataset, version, cases, versions }
  })
  if (options.json) return print(JSON.stringify(shown, null, 2))

  const { dataset, version, cases, versions } = shown
  print(
    paint(
      'bold',
      `${name}, version ${version}: ${formatCount(cases.length, options.search ? 'matching case' : 'case')}`,
    ),
  )
  if (dataset.description) print(printable(dataset.description))
  if (cases.length > 0) {
    const rows = cases.map(({ id, input, expects, synthetic }) => [
      id,
      `${synthetic ? '[synthetic] ' : ''}${excerpt(input, 60)}`,
      excerpt(expects.join('; ') || 'nothing'),
    ])
    print()
    printTable([['case', 'input', 'expects'], ...rows])
  }
  printSection(
    'Collecting',
    dataset.collecting.map(
      ({ title, added, max, problem }) =>
        `${excerpt(title, 100)}: ${added} of up to ${formatCount(max, 'case')}${problem ? `. Stopped: ${problem}` : ''}`,
    ),
  )
  printSection(
    'Latest versions',
    versions
      .slice(0, VERSIONS_SHOWN)
      .map((one) => `${one.version}  ${formatUtc(one.at)}  ${one.note} (${describeChange(one)})`),
  )
}

export function describeChange(counts: Record<'added' | 'changed' | 'removed', number>): string {
  return (['added', 'changed', 'removed'] as const)
    .flatMap((verb) => (counts[verb] ? `${formatCount(counts[verb])} ${verb}` : []))
    .join(', ')
}

export async function exportDataset(name: string, options: Options & { at?: number }): Promise<void> {
  await withClient(options, { create: false }, async (client) => {
    // Any other server could answer the export with a page, which must not end up in the file.
    const { version } = await getDataset(client, name)
    const response = await client.fetch(`${pathOf(name)}/export?version=${options.at ?? version}`)
    if (!response.ok) await readAnswer(client, response)
    process.stdout.write(await response.text())
  })
}
