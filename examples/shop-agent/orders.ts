export interface Order {
  id: string
  placed: string
  item: string
  total: number
  status: 'packed' | 'shipped' | 'delivered' | 'refunded'
}

export interface Account {
  customerId: string
  /** Newest first. */
  orders: Order[]
  labelsReadyAt: Map<string, number>
}

export type Tracking = { status: 'awaiting_first_scan' | 'delivered' } | { status: 'in_transit'; expected: string }

export const DAY_MS = 86_400_000

export function dateOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10)
}

export function findOrder({ orders }: Account, id: string): Order {
  const order = orders.find((candidate) => candidate.id === id)
  if (!order) throw new Error(`There is no order ${id} on this account`)
  return order
}

export function trackParcel({ status }: Order, now: number): Tracking {
  if (status === 'shipped') return { status: 'in_transit', expected: dateOf(now + 2 * DAY_MS) }
  return { status: status === 'packed' ? 'awaiting_first_scan' : 'delivered' }
}
