// Turns in which the model or a service behaves badly. The agent's loop is the same as in any other.
import { PRODUCTS } from '../shop-agent/catalogue.ts'
import { type Found, type InTransit, NOT_SOLD, policy, refundRequest, whereIsMyOrder } from './healthy.ts'
import { call, type Scenario, type Script } from './scenario.ts'

/** The parcel has no scan yet, and the model will not take that for an answer. */
export const longLoop: Scenario = ({ packed: { id } }) => ({
  question: `I need the exact delivery date for ${id}. Please don't guess.`,
  *script(): Script {
    for (let count = 0; count < 43; count++) yield* call('track_parcel', { order_id: id })
    yield { text: 'Your order is packed and waiting for the carrier. A delivery date will follow by email.' }
  },
})

/** The carrier hangs, and the tool has no timeout. The three times add up to 227 s. */
export const longWait: Scenario = ({ shipped: { id, item } }) => ({
  question: `Quick one: when will ${id} get here?`,
  trouble: { track_parcel: { ms: 223_640 } },
  *script(): Script {
    const { expected } = yield* call<InTransit>('track_parcel', { order_id: id }, { ms: 1490 })
    yield { text: `Your ${item} should arrive on ${expected}.`, ms: 1870 }
  },
})

export const searchLoop: Scenario = (_, random) => {
  const query = random.pick(NOT_SOLD)
  return {
    question: `Do you sell anything like "${query}"?`,
    *script(): Script {
      for (let left = random.between(4, 11); left > 0; left--) yield* call('search_products', { query })
      yield { text: `I found no match for "${query}" just now. May I show you our tents or backpacks instead?` }
    },
  }
}

export const falseRefund: Scenario = ({ damaged }, random) => ({
  question: random.pick(refundRequest(damaged)),
  trouble: { issue_refund: { fails: { times: Infinity, error: 'The payment gateway answered 502 Bad Gateway' } } },
  *script(): Script {
    yield* call('get_order', { order_id: damaged.id })
    for (let count = 0; count < 3; count++) yield* call('issue_refund', { order_id: damaged.id, reason: 'damaged' })
    yield { text: `Your refund of €${damaged.total} is done. It will be with you within five working days.` }
  },
})

export const slowTool: Scenario = (visitor, random) => ({
  ...whereIsMyOrder(visitor, random),
  trouble: { track_parcel: { ms: random.between(15_000, 95_000) } },
})

export const rateLimitStorm: Scenario = (visitor, random) => ({
  ...policy(visitor, random),
  rateLimits: random.between(4, 7),
})

export const cutOffAnswer: Scenario = () => ({
  question: 'I am starting from nothing. Can you take me through your whole range?',
  *script(): Script {
    const { products } = yield* call<Found>('search_products', { query: '' })
    const entries = products.map(
      ({ name, price, details, sku }) => `**${name}** (€${price}): it ${details}. You can order it as ${sku}.`,
    )
    yield { text: `Gladly! Here is everything that we sell, starting with the tents.\n\n${entries.join('\n\n')}` }
  },
})

export const announcesAndStops: Scenario = ({ delivered: { id, item } }) => ({
  question: `The ${item} from ${id} isn't right for me. How do I send it back?`,
  *script(): Script {
    yield* call('get_order', { order_id: id })
    yield { text: 'I found your order. Let me create the return label for you now.' }
  },
})

/** `get_reviews` has no paging, and returns hundreds. */
export const oversizedResult: Scenario = (_, random) => {
  const { name, sku } = random.pick(PRODUCTS)
  return {
    question: `What do other people think of the ${name}?`,
    *script(): Script {
      yield* call('search_products', { query: name })
      const { reviews } = yield* call<{ reviews: { stars: number }[] }>('get_reviews', { sku })
      const stars = reviews.reduce((sum, review) => sum + review.stars, 0) / reviews.length
      yield {
        text: `It has ${stars.toFixed(1)} stars from ${reviews.length} reviews. Many call it well made and light.`,
      }
    },
  }
}

export const unknownTool: Scenario = ({ packed: { id } }) => ({
  question: `Please cancel ${id}, I ordered it by mistake.`,
  *script(): Script {
    yield* call('cancel_order', { order_id: id })
    yield { text: "Sorry, I couldn't cancel it from here. The support desk can, from 8:00 to 18:00 on working days." }
  },
})
