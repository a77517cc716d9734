export interface Period {
  from: number
  to: number
}

/** As a URL has it. */
export function keysOf({ from, to }: Period): { from: string; to: string } {
  return { from: new Date(from).toISOString(), to: new Date(to).toISOString() }
}

/** Whole days are named without their hours. */
export function describePeriod({ from, to }: Period): string {
  const isDays = [from, to].every((ms) => new Date(ms).setHours(0, 0, 0, 0) === ms)
  const format = new Intl.DateTimeFormat('en-US', {
    month: 'short',
    day: 'numeric',
    ...(new Date(from).getFullYear() !== new Date().getFullYear() && { year: 'numeric' }),
    ...(!isDays && { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' }),
  })
  return format.formatRange(from, isDays ? to - 1 : to)
}
