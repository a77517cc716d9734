import { Argument, type Command } from 'commander'
import { SUBJECT_KINDS } from '../../store/erasure.ts'
import { adoptOption, command, configOption, dataOption, storeOption, withDestination } from '../usage.ts'

const load = (): Promise<typeof import('../commands/data.ts')> => import('../commands/data.ts')

export function declareData(program: Command): void {
  withDestination(
    command(
      program,
      'delete',
      'delete a session, a user or a project everywhere that it is held',
      'delete user u-1042',
      'delete session chat-7 --project shop --yes',
      'delete project staging --dry-run',
    ),
  )
    .addArgument(new Argument('<kind>').choices(SUBJECT_KINDS))
    .argument('<id>')
    .option('--project <name>', 'for a session or a user: only in this project')
    .option('-y, --yes', 'do not ask')
    .option('--dry-run', 'only say what would be removed')
    .option('--no-compact', 'leave the bytes in the files until "tracehound compact"')
    .action(async (kind, id, options) => (await load()).deleteSubject(kind, id, options))

  withDestination(command(program, 'compact', 'write the databases anew, without what was deleted', 'compact')).action(
    async (options) => (await load()).compact(options),
  )

  withDestination(
    command(
      program,
      'backup <file>',
      'copy the data folder into one file, also while the server runs',
      'backup monday.tar',
    ),
  )
    .option('--force', 'replace the file if it exists')
    .action(async (file, options) => (await load()).backup(file, options))

  command(
    program,
    'restore <file>',
    'make a data folder from a backup',
    'restore monday.tar --data restored',
    'restore monday.tar --check',
  )
    .addOption(dataOption())
    .option('--force', "replace the folder's data if it has any")
    .option('--check', 'only check the backup')
    .action(async (file, options) => (await load()).restoreBackup(file, options))

  command(
    program,
    'migrate',
    "copy a data folder's telemetry to ClickHouse; run it again to resume",
    'migrate --store clickhouse://localhost/tracehound',
  )
    .addOption(storeOption())
    .addOption(dataOption())
    .addOption(configOption())
    .addOption(adoptOption())
    .action(async (options) => (await import('../commands/migrate.ts')).migrate(options))
}
