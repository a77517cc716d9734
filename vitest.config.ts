import { defineConfig } from 'vitest/config'

const patience = { testTimeout: 60_000, hookTimeout: 60_000 }

/** What a store must do. `npm test` runs these on DuckDB, and `npm run test:clickhouse` on ClickHouse. */
const CONFORMANCE = [
  'agent/investigator/circle',
  'agent/investigator/findings',
  'agent/investigator/reports',
  'agent/skills/skills',
  'agent/tools/analysis',
  'agent/tools/figures',
  'agent/tools/read-turn',
  'agent/tools/reading',
  'api/access/own-traces',
  'api/export',
  'api/overview',
  'api/session-paging',
  'api/session-search',
  'api/sessions',
  'api/traces',
  'collector/captures',
  'evals/evaluators',
  'evals/replay/saved',
  'rules/custom',
  'rules/issues',
  'rules/preview',
  'sql/queries',
  'store/joining',
  'store/odd-values',
  'store/order',
].map((name) => `test/${name}.test.ts`)

export default defineConfig({
  test: {
    globalSetup: ['test/support/compile.ts'],
    projects: [
      {
        test: {
          name: 'unit',
          maxWorkers: '100%',
          include: ['test/**/*.test.ts'],
          exclude: ['test/web/**', 'test/interop/**', 'test/faults/**', 'test/clickhouse/**'],
          setupFiles: ['test/support/seed.ts'],
          ...patience,
        },
      },
      {
        test: {
          name: 'browser',
          include: ['test/web/**/*.test.ts'],
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          ...patience,
        },
      },
      {
        test: {
          name: 'interop',
          include: ['test/interop/**/*.test.ts'],
          globalSetup: ['test/interop/venv.ts'],
          sequence: { groupOrder: 2 },
          ...patience,
        },
      },
      {
        test: {
          name: 'clickhouse',
          maxWorkers: '100%',
          include: ['test/clickhouse/**/*.test.ts', ...CONFORMANCE],
          globalSetup: ['test/clickhouse/setup.ts'],
          setupFiles: ['test/support/seed.ts', 'test/clickhouse/tidy.ts'],
          sequence: { groupOrder: 4 },
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
      {
        test: {
          name: 'faults',
          maxWorkers: '100%',
          include: ['test/faults/**/*.test.ts'],
          sequence: { groupOrder: 3 },
          testTimeout: 180_000,
        },
      },
    ],
  },
})
