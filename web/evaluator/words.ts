import type { Check } from '../../api/types.ts'
import type { Agreement } from '../data/evaluators.ts'
import { NOTHING } from '../ui/format.ts'

export function unitOf(check: Check): 'turn' | 'session' {
  return ('scope' in check && check.scope) || 'turn'
}

export function formatKappa(kappa: Agreement['kappa']): string {
  return kappa ? `${kappa.value.toFixed(2)} (${kappa.low.toFixed(2)} to ${kappa.high.toFixed(2)})` : NOTHING
}
