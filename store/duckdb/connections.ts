import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api'

/** Lends a connection for one piece of work. Connections are cheap, and each runs one statement at a time. */
export type Connect = <Result>(work: (connection: DuckDBConnection) => Promise<Result>) => Promise<Result>

export function lendConnections(instance: DuckDBInstance): { connect: Connect; drained(): Promise<void> } {
  const working = new Set<Promise<unknown>>()

  const connect: Connect = (work) => {
    const done = instance.connect().then((connection) => work(connection).finally(() => connection.closeSync()))
    const forget = (): boolean => working.delete(done)
    working.add(done)
    done.then(forget, forget)
    return done
  }

  async function drained(): Promise<void> {
    while (working.size > 0) await Promise.allSettled(working)
  }

  return { connect, drained }
}
