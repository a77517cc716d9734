import { defineConfig } from 'vitest/config'

const patience = { testTimeout: 60_000, hookTimeout: 60_000 }

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          maxWorkers: '100%',
          include: ['test/**/*.test.ts'],
          exclude: ['test/web/**', 'test/interop/**', 'test/faults/**'],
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
