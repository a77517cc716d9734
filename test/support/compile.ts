import { execFileSync } from 'node:child_process'

/** Tests run the compiled command, which starts in half the time of the sources. */
export default function compile() {
  execFileSync('npx', ['tsc', '-p', 'tsconfig.build.json'], { stdio: 'inherit' })
}
