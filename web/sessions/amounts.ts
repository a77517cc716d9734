// Durations and sums of money as people type them, and written back without rounding.

export interface Scale {
  /** Undefined for what cannot be read. */
  read(text: string): number | undefined
  write(amount: number): string
  examples: string
}

const UNITS = [
  { names: /^h((ou)?rs?)?$/, symbol: 'h', ms: 3_600_000 },
  { names: /^m(in(ute)?s?)?$/, symbol: 'min', ms: 60_000 },
  { names: /^(s(ec(ond)?s?)?)?$/, symbol: 's', ms: 1000 },
  { names: /^(ms(ecs?)?|milliseconds?)$/, symbol: 'ms', ms: 1 },
]

function tidy(text: string): string {
  return text.normalize('NFKC').trim().toLowerCase()
}

function finite(amount: number): number | undefined {
  return Number.isFinite(amount) ? Number(amount.toPrecision(12)) : undefined
}

/** A comma before three digits groups thousands, and any other is the decimal point. */
function numberOf(text: string): number {
  const plain = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text) ? text.replaceAll(',', '') : text.replace(',', '.')
  return Number(plain)
}

export const DURATION: Scale = {
  examples: '30s, 2 min or 1m 30s',
  read(typed) {
    const text = tidy(typed).replace(/^(\d+):([0-5]\d)$/, '$1m$2s')
    const parts = [...text.matchAll(/([\d.,]+)\s*([a-z]*)\s*/gy)]
    if (parts.length === 0 || parts.map(([whole]) => whole).join('') !== text) return undefined
    // A bare number is seconds, but the 30 of "1h 30" is not.
    if (parts.length > 1 && parts.some(([, , name]) => !name)) return undefined
    const msOf = (name: string): number => UNITS.find(({ names }) => names.test(name))?.ms ?? Number.NaN
    return finite(parts.reduce((sum, [, number = '', name = '']) => sum + numberOf(number) * msOf(name), 0))
  },
  write(ms) {
    const unit = UNITS.find((one) => ms >= one.ms && (one.ms <= 1000 || ms % one.ms === 0))
    return unit ? `${finite(ms / unit.ms)} ${unit.symbol}` : `${ms} ms`
  },
}

export const DOLLARS: Scale = {
  examples: '$0.50, 2 or 5¢',
  read(typed) {
    const match = /^(?:(?:us)?\$|usd)?\s*([\d.,]+)\s*(?:\$|usd|dollars?|(¢|c|ct|cents?))?$/.exec(tidy(typed))
    return match ? finite(numberOf(match[1] ?? '') / (match[2] ? 100 : 1)) : undefined
  },
  write: (usd) => `$${usd.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 12 })}`,
}
