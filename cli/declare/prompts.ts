import type { Command } from 'commander'

export function declarePrompts(_program: Command): void {}
