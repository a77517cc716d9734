import { destination, type Logger, pino } from 'pino'

/** JSON lines on standard error, which leaves standard output to a command's result. */
export function createLog(): Logger {
  return pino({ base: null }, destination({ fd: 2, sync: true }))
}
