import type { Telemetry } from '../../store/telemetry.ts'
import type { Tool } from '../harness/tool.ts'
import { turnOutline } from './turn-outline.ts'

export function readTurn({ reads }: Telemetry): Tool {
  return { ...turnOutline(reads), name: 'read_turn' }
}
