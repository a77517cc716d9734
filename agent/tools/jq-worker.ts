/** What the worker posts. With `exceeded`, jq was stopped and there is nothing else. */
export interface JqOutcome {
  exceeded?: 'memory' | 'output'
  status: number
  stdout: string
  stderr: string
}

/**
 * jq-wasm copies its whole buffer for each byte read or written, and drops an error that follows some output. So jq's
 * calls for input, output, memory and the environment are answered here. Its files are Emscripten's: in memory, and empty.
 */
export const JQ_WORKER: string = `
const { parentPort, workerData: { library, text, args, maxMemory, maxOutput } } = require('node:worker_threads')
const input = Buffer.from(text)
const written = { 1: [], 2: [] }
let memory, position = 0, outputSize = 0

const stop = (exceeded) => { parentPort.postMessage({ exceeded }); process.exit() }
const words = () => new Uint32Array(memory.buffer)
function transfer(vectors, count, result, move) {
  let total = 0
  for (let at = vectors / 4; at < vectors / 4 + 2 * count; at += 2)
    total += move(Buffer.from(memory.buffer, words()[at], words()[at + 1]))
  words()[result / 4] = total
  return 0
}

const replacements = {
  _fd_read: () => (fd, ...rest) => transfer(...rest, (bytes) => {
    const size = input.copy(bytes, 0, position)
    position += size
    return size
  }),
  _fd_write: () => (fd, ...rest) => transfer(...rest, (bytes) => {
    if ((outputSize += bytes.length) > maxOutput) stop('output')
    if (bytes.length > 0) written[fd].push(Buffer.from(bytes))
    return bytes.length
  }),
  _emscripten_resize_heap: (resize) => (size) => (size >>> 0 <= maxMemory && resize(size)) || stop('memory'),
  _environ_sizes_get: () => (count, size) => (words()[count / 4] = words()[size / 4] = 0),
  _environ_get: () => () => 0,
}

async function instantiate(binary, imports) {
  const [functions] = Object.values(imports)
  for (const [name, replace] of Object.entries(replacements)) {
    const key = Object.keys(functions).find((key) => functions[key].name === name)
    if (!key) throw new Error('This version of jq-wasm does not import ' + name)
    functions[key] = replace(functions[key])
  }
  const instance = new WebAssembly.Instance(new WebAssembly.Module(binary), imports)
  memory = Object.values(instance.exports).find((value) => value instanceof WebAssembly.Memory)
  return { instance }
}
WebAssembly.instantiate = instantiate

require(library)().then((jq) => {
  let status
  try {
    status = jq.callMain(args)
  } catch {
    // A trap: jq recursed past the end of its stack.
    stop('memory')
  }
  const [stdout, stderr] = [1, 2].map((fd) => Buffer.concat(written[fd]).toString())
  parentPort.postMessage({ status, stdout, stderr })
})`
