import type { Command } from 'commander'

export function declareDatasets(_program: Command): void {}
