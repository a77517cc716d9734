import { createHash, randomBytes } from 'node:crypto'
import type { Address } from '../address.ts'
import type { Database } from '../database.ts'
import { onCluster } from '../statements.ts'
import { allViews } from '../views.ts'

/** It may read the views, and nothing else: no table, and no source such as `url`, `file`, `s3` or `remote`. */
export function readerStatements(address: Address, password: string): string[] {
  const [name, everywhere] = [`${address.database}_reader`, onCluster(address)]
  const hash = createHash('sha256').update(password).digest('hex')
  const grants = allViews().map(([view]) => `SELECT ON ${address.database}.${view}`)
  return [
    `CREATE USER OR REPLACE ${name} ${everywhere} IDENTIFIED WITH sha256_hash BY '${hash}' DEFAULT ROLE NONE`,
    `GRANT ${everywhere} ${grants.join(', ')} TO ${name}`,
  ]
}

/** Who other people's SQL runs as. The password is made anew at each start, and kept nowhere. */
export async function makeReader(database: Database): Promise<Address> {
  const { address } = database
  if (!address.hasReader) return address
  const password = randomBytes(24).toString('hex')
  try {
    for (const statement of readerStatements(address, password)) await database.execute(statement)
  } catch (error) {
    throw new Error(
      `${(error as Error).message}\nTracehound makes a read-only user for SQL from people and models. Give ${address.username} CREATE USER, DROP USER and GRANT OPTION, or see reader=none in docs/scaling.md.`,
    )
  }
  return { ...address, username: `${address.database}_reader`, password }
}
