import { z } from 'zod'
import { POLICIES, PRODUCTS, type Product, reviewsOf } from './catalogue.ts'
import type { Clock } from './clock.ts'
import type { Arguments, ToolDefinition } from './model.ts'
import { type Account, findOrder, trackParcel } from './orders.ts'

export interface Tool {
  definition: ToolDefinition
  run(args: Arguments): Promise<unknown>
}

const PAGE_SIZE = 4
const LABEL_PRINTING_MS = 3000

const order_id = z.string().describe('The order number, such as ORD-104512')
const sku = z.string().describe('The product number, as search_products gives it')
const topic = z.enum(Object.keys(POLICIES) as (keyof typeof POLICIES)[])

/** The tools for one signed-in customer. */
export function shopTools(account: Account, clock: Clock): Tool[] {
  return [
    tool('get_order', 'Get the item, total and status of an order.', { order_id }, (args) =>
      findOrder(account, args.order_id),
    ),
    tool('list_orders', "List the customer's orders, newest first.", { page: z.int().min(1).max(99) }, ({ page }) => ({
      orders: account.orders.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE),
      next_page: page * PAGE_SIZE < account.orders.length ? page + 1 : null,
    })),
    tool('track_parcel', "Ask the carrier where an order's parcel is.", { order_id }, (args) =>
      trackParcel(findOrder(account, args.order_id), clock.now()),
    ),
    tool('search_products', 'Find products by words in their name.', { query: z.string() }, ({ query }) => ({
      products: search(query).map(({ sku, name, price, details }) => ({ sku, name, price, details })),
    })),
    tool('check_stock', 'Count the units of a product in the warehouse.', { sku }, (args) => ({
      sku: args.sku,
      in_stock: findProduct(args.sku).stock,
    })),
    tool('get_reviews', "Get customers' reviews of a product.", { sku }, (args) => ({
      reviews: reviewsOf(findProduct(args.sku)),
    })),
    tool('get_policy', "Read one of the shop's policies.", { topic }, ({ topic }) => ({
      policy: POLICIES[topic],
    })),
    tool('issue_refund', 'Refund a delivered order in full.', { order_id, reason: z.string() }, (args) => {
      const order = findOrder(account, args.order_id)
      if (order.status !== 'delivered') throw new Error(`Order ${order.id} is ${order.status}, and cannot be refunded`)
      order.status = 'refunded'
      return { refund_id: order.id.replace('ORD', 'REF'), amount: order.total, currency: 'EUR' }
    }),
    tool('create_return_label', 'Order a return label, which takes a few seconds to print.', { order_id }, (args) => {
      const label_id = findOrder(account, args.order_id).id.replace('ORD', 'RET')
      account.labelsReadyAt.set(label_id, clock.now() + LABEL_PRINTING_MS)
      return { label_id, status: 'queued' }
    }),
    tool('get_label_status', 'See whether a return label is ready.', { label_id: z.string() }, ({ label_id }) => {
      const readyAt = account.labelsReadyAt.get(label_id)
      if (readyAt === undefined) throw new Error(`There is no label ${label_id}`)
      return { label_id, status: clock.now() < readyAt ? 'pending' : 'ready' }
    }),
  ]
}

function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (args: z.infer<z.ZodObject<Shape>>) => unknown,
): Tool {
  const schema = z.object(shape)
  const { $schema: _, ...parameters } = z.toJSONSchema(schema)
  return {
    definition: { type: 'function', name, description, parameters },
    // A copy, so that a later refund does not rewrite what the conversation has already seen.
    run: async (args) => structuredClone(run(schema.parse(args))),
  }
}

function search(query: string): Product[] {
  const words = query.toLowerCase().split(/\s+/)
  return PRODUCTS.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)))
}

function findProduct(sku: string): Product {
  const product = PRODUCTS.find((candidate) => candidate.sku === sku)
  if (!product) throw new Error(`There is no product ${sku}`)
  return product
}
