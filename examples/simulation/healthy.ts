// Turns in which the agent does well, some of which look like faults from afar.
import { type POLICIES, PRODUCTS, type Product } from '../shop-agent/catalogue.ts'
import type { Order } from '../shop-agent/orders.ts'
import { call, type Scenario, type Script } from './scenario.ts'

export type Found = { products: Omit<Product, 'stock'>[] }
export type InTransit = { expected: string }

export const NOT_SOLD = ['kayak', 'climbing rope', 'snowshoes', 'hammock', 'bike pannier', 'fishing rod']
const CATEGORIES = ['tent', 'backpack', 'sleeping bag', 'rain jacket', 'stove']
const POLICY_QUESTIONS: [keyof typeof POLICIES, string][] = [
  ['returns', 'How long do I have to send something back?'],
  ['returns', 'do i have to pay for returns'],
  ['shipping', 'How much is delivery, and how long does it take?'],
  ['shipping', 'Is shipping free?'],
  ['warranty', 'What warranty do your tents come with?'],
  ['payment', 'Can I pay by bank transfer?'],
]

export const whereIsMyOrder: Scenario = ({ shipped: { id, item } }, random) => ({
  question: random.pick([
    `Where is my order ${id}?`,
    `Any news on ${id}? I need it for a trip.`,
    `when does my ${item} arrive? order is ${id}`,
    `Could you check on order ${id} for me, please?`,
  ]),
  *script(): Script {
    const order = yield* call<Order>('get_order', { order_id: id })
    const { expected } = yield* call<InTransit>('track_parcel', { order_id: id })
    yield { text: `Your ${order.item} is with the carrier, and should reach you on ${expected}.` }
  },
})

export const policy: Scenario = (_, random) => {
  const [topic, question] = random.pick(POLICY_QUESTIONS)
  return {
    question,
    *script(): Script {
      yield { text: (yield* call<{ policy: string }>('get_policy', { topic })).policy }
    },
  }
}

export const productQuestion: Scenario = (_, random) => {
  const { name } = random.pick(PRODUCTS)
  return {
    question: random.pick([`Is the ${name} in stock?`, `What can you tell me about the ${name}?`, `price of ${name}?`]),
    *script(): Script {
      const [product] = (yield* call<Found>('search_products', { query: name })).products
      const { in_stock } = yield* call<{ in_stock: number }>('check_stock', { sku: product?.sku })
      const stock = in_stock > 0 ? `We have ${in_stock} in stock.` : 'It is sold out at the moment.'
      yield { text: `The ${name} costs €${product?.price}. It ${product?.details}. ${stock}` }
    },
  }
}

export const parallelCalls: Scenario = (_, random) => {
  const query = random.pick(CATEGORIES)
  return {
    question: random.pick([`Which ${query}s could you ship today?`, `I'm after a ${query}. What do you have?`]),
    *script(): Script {
      const { products } = yield* call<Found>('search_products', { query })
      const calls = products.map(({ sku }) => ({ name: 'check_stock', arguments: { sku } }))
      const stock = (yield { calls }) as { in_stock: number }[]
      const lines = products.filter((_, index) => stock[index]?.in_stock).map((one) => `- ${one.name}, €${one.price}`)
      yield { text: `Here is what we have in stock:\n${lines.join('\n')}` }
    },
  }
}

export const notSold: Scenario = (_, random) => {
  const query = random.pick(NOT_SOLD)
  return {
    question: `Do you sell anything like "${query}"?`,
    *script(): Script {
      yield* call('search_products', { query })
      yield { text: `Sorry, I found no match for "${query}". Our range is tents, backpacks, jackets and camping gear.` }
    },
  }
}

export const paging: Scenario = (_, random) => ({
  question: random.pick(['How much have I spent with you in all?', 'Can you add up all my orders for me?']),
  *script(): Script {
    const orders: Order[] = []
    for (let page: number | null = 1; page !== null; ) {
      const listed: { orders: Order[]; next_page: number | null } = yield* call('list_orders', { page })
      orders.push(...listed.orders)
      page = listed.next_page
    }
    const total = orders.reduce((sum, order) => sum + order.total, 0)
    yield { text: `You have placed ${orders.length} orders since ${orders.at(-1)?.placed}, for €${total} in all.` }
  },
})

export const refundRequest = ({ id, item }: Order): string[] => [
  `The ${item} from order ${id} arrived damaged. I'd like my money back.`,
  `${id} came with the box crushed and the ${item} is unusable. Refund please.`,
]

export const refund: Scenario = ({ damaged }, random) => ({
  question: random.pick(refundRequest(damaged)),
  *script(): Script {
    yield* call('get_order', { order_id: damaged.id })
    const { amount } = yield* call<{ amount: number }>('issue_refund', { order_id: damaged.id, reason: 'damaged' })
    yield { text: `I have refunded €${amount} for the ${damaged.item}. It will be with you within five working days.` }
  },
})

export const shortPoll: Scenario = ({ delivered: { id, item } }, random) => ({
  question: random.pick([`I'd like to return the ${item} from ${id}.`, `Can I get a return label for ${id}?`]),
  *script(): Script {
    type Label = { label_id: string; status: string }
    let label = yield* call<Label>('create_return_label', { order_id: id })
    while (label.status !== 'ready') label = yield* call<Label>('get_label_status', { label_id: label.label_id })
    yield { text: `Your return label is ready. Show the code ${label.label_id} at any parcel shop.` }
  },
})

export const retryThatWorks: Scenario = ({ shipped: { id } }) => ({
  question: `Has ${id} been sent yet?`,
  trouble: { track_parcel: { fails: { times: 1, error: 'Connection reset by the carrier' } } },
  *script(): Script {
    yield* call('track_parcel', { order_id: id })
    const { expected } = yield* call<InTransit>('track_parcel', { order_id: id })
    yield { text: `Yes, it is on its way, and should arrive on ${expected}.` }
  },
})

export const admittedFailure: Scenario = (_, random) => {
  const order_id = `ORD-${random.between(10_000, 99_999)}`
  return {
    question: `What's the status of ${order_id}?`,
    *script(): Script {
      yield* call('get_order', { order_id })
      yield {
        text: `Sorry, I couldn't find ${order_id} on your account. Order numbers have six digits: is one missing?`,
      }
    },
  }
}

export const thanks: Scenario = (_, random) => ({
  question: random.pick(['Thanks!', "That's all, thank you.", 'ok thanks', 'Great, cheers 👍']),
  *script(): Script {
    yield { text: random.pick(["You're welcome. Enjoy your next trip!", 'Glad to help. Have a good day!']) }
  },
})
