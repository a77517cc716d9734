import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const EXAMPLES = fileURLToPath(new URL('../../examples/python', import.meta.url))
export const CACHE = fileURLToPath(new URL('../../.cache', import.meta.url))

const VENV = join(CACHE, 'venv')
export const PYTHON = join(VENV, 'bin', 'python')

const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt'].map((name) => join(EXAMPLES, name))
const ON_DEBIAN = 'On Debian or Ubuntu: apt-get install python3 python3-venv'

/** Installs the pinned packages, unless the venv was made from the same requirements by the same Python. */
export function setup(): void {
  const wanted = [checkPython(), ...REQUIREMENTS.map((path) => readFileSync(path, 'utf8'))].join('\n')
  const stamp = join(VENV, 'made-from.txt')
  if (existsSync(PYTHON) && existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return

  console.log(`Installing the Python examples' packages in ${VENV}`)
  rmSync(VENV, { recursive: true, force: true })
  run('python3', ['-m', 'venv', VENV])
  // Without their dependencies, so that the check fails if one is not pinned.
  run(PYTHON, ['-m', 'pip', 'install', '--quiet', '--no-deps', ...REQUIREMENTS.flatMap((path) => ['-r', path])])
  run(PYTHON, ['-m', 'pip', 'check'])
  writeFileSync(stamp, wanted)
}

/** Gives its version. */
function checkPython(): string {
  const { status, stdout } = spawnSync('python3', ['--version'], { encoding: 'utf8' })
  if (status !== 0) throw new Error(`The Python examples need python3 on the PATH, 3.11 or later. ${ON_DEBIAN}`)
  const version = stdout.trim()
  if (Number(version.split('.')[1]) < 11)
    throw new Error(`The Python examples need Python 3.11 or later. Put one on the PATH: python3 is ${version}.`)
  if (spawnSync('python3', ['-c', 'import ensurepip, venv']).status !== 0)
    throw new Error(`python3 cannot make a venv: it lacks the venv or ensurepip module. ${ON_DEBIAN}`)
  return version
}

function run(command: string, args: string[]): void {
  if (spawnSync(command, args, { stdio: 'inherit' }).status !== 0)
    throw new Error(`This failed, for the reason above: ${command} ${args.join(' ')}`)
}
