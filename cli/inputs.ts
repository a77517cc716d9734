import { type FilePart, readTraceFile } from '../collector/files/read.ts'
import { MalformedError } from '../collector/otlp/values.ts'
import { formatCount } from '../store/format.ts'
import { createBatches, type Take } from './batches.ts'
import { UsageError } from './errors.ts'
import { type Input, listInputs } from './input-paths.ts'
import { formatMegabytes, type Progress, withProgress } from './progress.ts'
import { warn } from './terminal.ts'

const FORMATS =
  "Tracehound reads OTLP as JSON, JSON Lines or protobuf, the Collector's files, and Tempo's and Jaeger's JSON."

const REASONS_SHOWN = 3

/**
 * Hands the spans and log records of the files under the paths to `take`, in their order and a batch at a time, and
 * counts the files. A named file that cannot be used is an error. In a folder it is skipped, and listed on standard error.
 */
export async function readInputs(paths: string[], take: Take): Promise<number> {
  const inputs = await listInputs(paths)
  const total = inputs.reduce((sum, { size }) => sum + (size ?? Number.NaN), 0)
  const batches = createBatches(take)
  let bytes = 0

  async function* counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      bytes += chunk.length
      yield chunk
    }
  }

  async function readAll(): Promise<number> {
    let files = 0
    for (const input of inputs) {
      const [stream, before] = [input.open(), bytes]
      const isUsed = await readInput(input, readTraceFile(counted(stream)), batches.add).finally(() => stream.destroy())
      if (isUsed) files++
      if (input.size !== undefined) bytes = before + input.size
    }
    await batches.flush()
    return files
  }

  const measure = (): Progress => ({
    label: 'Reading',
    share: total ? bytes / total : undefined,
    detail: formatMegabytes(bytes) + (total ? ` of ${formatMegabytes(total)}` : ''),
  })
  const files = await withProgress(readAll().finally(batches.idle), measure)
  if (files === 0) throw new UsageError(`There are no traces in ${inputNames(paths)}.\n${FORMATS}`)
  return files
}

function inputNames(paths: string[]): string {
  return paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ')
}

/** True if it held anything to use. */
async function readInput(
  { name, named }: Input,
  parts: AsyncIterable<FilePart>,
  add: (part: FilePart) => Promise<void>,
): Promise<boolean> {
  const [damage, rejections] = [createTally(), createTally()]
  let [isUsed, hasMetrics] = [false, false]
  let garbled: string | undefined
  for await (const part of endingInDamage(parts)) {
    if (part.damage) damage.add(part.damage)
    if (named && part.damage) break
    for (const rejection of part.rejections) rejections.add(rejection)
    isUsed ||= part.spans.length > 0
    hasMetrics ||= part.passedOver === true
    garbled ??= part.garbled
    await add(part)
  }
  if (!isUsed) {
    const isFaulty = damage.count() + rejections.count() > 0
    const empty = hasMetrics ? 'holds only metrics' : 'holds no spans or log records'
    const reason = damage.first() ?? (isFaulty ? `holds no usable span (${rejections.first()})` : empty)
    if (named && (isFaulty || !hasMetrics)) throw new UsageError(`${name}: ${reason}\n${FORMATS}`)
    warn(`Skipped ${name}: ${reason}`)
    return false
  }
  if (damage.count() > 0) {
    if (named) throw new UsageError(`${name}: ${damage.first()}\nMend or remove what is damaged.`)
    warn(`Left out what is damaged in ${name}: ${damage.describe()}`)
  }
  if (garbled) warn(`${name}: ${garbled}: not UTF-8, so some characters became U+FFFD. Save the file as UTF-8.`)
  if (rejections.count() > 0) {
    warn(`Left out ${formatCount(rejections.count(), 'span')} of ${name}: ${rejections.describe()}`)
  }
  return true
}

/** What was read before a file broke off is still of use. */
async function* endingInDamage(parts: AsyncIterable<FilePart>): AsyncGenerator<FilePart> {
  try {
    yield* parts
  } catch (error) {
    if (!(error instanceof MalformedError) && !(error instanceof Error && 'syscall' in error)) throw error
    yield { spans: [], rejections: [], size: 0, damage: error.message }
  }
}

interface Tally {
  add(reason: string): void
  count(): number
  first(): string | undefined
  describe(): string
}

/** A file can have more faults than fit in memory. */
function createTally(): Tally {
  const shown: string[] = []
  let count = 0
  return {
    add(reason) {
      if (count++ < REASONS_SHOWN) shown.push(reason)
    },
    count: () => count,
    first: () => shown[0],
    describe: () => shown.join('; ') + (count > shown.length ? `; and ${formatCount(count - shown.length)} more` : ''),
  }
}
