import { PRODUCTS } from '../shop-agent/catalogue.ts'
import { DAY_MS, dateOf, type Order } from '../shop-agent/orders.ts'
import { seededRandom } from './random.ts'
import type { Visitor } from './scenario.ts'

/** The orders follow from the customer's number, so one who comes back finds the same. */
export function visitorOf(customer: number, weekStart: number): Visitor {
  const random = seededRandom(customer * 7919)
  let daysAgo = 0
  const order = (status: Order['status'], daysEarlier: number): Order => {
    daysAgo += daysEarlier
    const { name, price } = random.pick(PRODUCTS)
    const id = `ORD-${900_000 - daysAgo * 800 + random.between(0, 799)}`
    return { id, placed: dateOf(weekStart - daysAgo * DAY_MS), item: name, total: price, status }
  }
  const recent = {
    packed: order('packed', 1),
    shipped: order('shipped', 1),
    damaged: order('delivered', random.between(4, 9)),
    delivered: order('delivered', random.between(3, 20)),
  }
  const older = Array.from({ length: random.between(2, 15) }, () => order('delivered', random.between(10, 50)))
  const orders = [...Object.values(recent), ...older]
  return { ...recent, account: { customerId: `cus_${customer}`, orders, labelsReadyAt: new Map() } }
}
