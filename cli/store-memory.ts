import { randomUUID } from 'node:crypto'
import { type Address, describeAddress } from '../store/clickhouse/address.ts'
import type { MainNode } from '../store/clickhouse/schema.ts'
import type { Workspace } from '../store/workspace.ts'
import { UsageError } from './errors.ts'
import { addressIn, type StoreChoice } from './store-choice.ts'

/** What a workspace knows of where its telemetry is, so that no missing or mistyped --store begins a second history. */
export interface StoreMemory {
  /** Throws if this store is not to be opened. Gives who the folder is to ClickHouse, or null for DuckDB. */
  check(choice: StoreChoice): Promise<MainNode | null>
  /** Once it has been opened. */
  note(choice: StoreChoice): Promise<void>
  noteMigration(address: Address, state: 'begun' | 'done'): Promise<void>
  hasMigrated(): boolean
  /** For a copy of a folder, which is not the one that a database belongs to. */
  disown(): Promise<void>
}

export async function openStoreMemory(workspace: Workspace): Promise<StoreMemory> {
  const { items, put, remove } = await workspace.collection<string>('node')

  async function noteMigration(address: Address, state: 'begun' | 'done'): Promise<void> {
    if (state === 'begun') return put('migrating', describeAddress(address))
    await put('store', describeAddress(address))
    await put('migrated', describeAddress(address))
    await remove('migrating')
  }

  return {
    noteMigration,
    hasMigrated: () => items.has('migrated'),
    disown: () => remove('id'),
    async check(choice) {
      const { store, adopt, purpose } = choice
      const [address, known] = [addressIn(choice), items.get('store')]
      if (!address) {
        if (!known || store?.trim()) return null
        throw new UsageError(
          `This data folder's telemetry is in ClickHouse, at ${known}. Give its address with --store or TRACEHOUND_STORE. To go back to what the folder itself holds, give --store duckdb.`,
        )
      }
      const place = describeAddress(address)
      if (purpose === 'migrate' && items.get('migrated') === place)
        throw new UsageError(
          `This data folder has been migrated to ${place}. Another copy would undo what was done there since.`,
        )
      if (purpose !== 'migrate' && items.get('migrating') === place && !adopt)
        throw new UsageError(
          `The migration to ${place} is not finished. Run "tracehound migrate" again, or serve what it has copied with --adopt.`,
        )
      if (!items.has('id')) await put('id', randomUUID())
      const isElsewhere = known !== undefined && known !== place && purpose !== 'migrate'
      return { owner: items.get('id') as string, adopt, formerly: isElsewhere ? known : undefined }
    },
    async note(choice) {
      const address = addressIn(choice)
      if (choice.purpose === 'migrate') return
      if (!address) return choice.purpose === 'serve' && items.has('store') ? remove('store') : undefined
      if (items.get('migrating') === describeAddress(address)) return noteMigration(address, 'done')
      if (items.get('store') !== describeAddress(address)) await put('store', describeAddress(address))
    },
  }
}
