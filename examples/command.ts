import { type Command, CommanderError } from 'commander'
import { UsageError } from '../cli/errors.ts'
import { warn } from '../cli/terminal.ts'

/** Fails as `tracehound` does: what the user can mend is one line and exit code 2. */
export async function runCommand(command: Command): Promise<void> {
  try {
    await command.exitOverride().parseAsync()
  } catch (error) {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2
    if (error instanceof UsageError) warn(error.message)
    else if (!(error instanceof CommanderError)) console.error(error)
  }
}
