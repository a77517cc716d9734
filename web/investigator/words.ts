import { formatCount } from '../ui/format.ts'

/** Such as "every hour" or "every 90 minutes". */
export function everyPhrase(minutes: number): string {
  const [count, unit] = minutes % 60 === 0 ? [minutes / 60, 'hour'] : [minutes, 'minute']
  return count === 1 ? `every ${unit}` : `every ${formatCount(count, unit)}`
}
