// Lints and type-checks all Python, with the pinned ruff and mypy.
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { CACHE, EXAMPLES, PYTHON, setup } from '../test/interop/venv.ts'

const FOLDERS = ['.', '../../test/interop']
const CHECKS = [
  ['ruff', 'check', '--no-cache', '--config', 'pyproject.toml'],
  ['ruff', 'format', '--check', '--no-cache', '--config', 'pyproject.toml'],
  ['mypy', '--cache-dir', join(CACHE, 'mypy')],
]

setup()
const results = CHECKS.map((check) =>
  spawnSync(PYTHON, ['-m', ...check, ...FOLDERS], { cwd: EXAMPLES, stdio: 'inherit' }),
)
process.exitCode = results.every(({ status }) => status === 0) ? 0 : 1
