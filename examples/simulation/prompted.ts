// The scripted model of the demo's experiment. It knows questions about products, and takes its prompt at its word.
import { PRODUCTS } from '../shop-agent/catalogue.ts'
import type { Found } from './healthy.ts'
import type { Random } from './random.ts'
import { call, type Script } from './scenario.ts'

export function* answerAsTold(instructions: string, question: string, random: Random): Script {
  const query = /"(.+)"/.exec(question)?.[1] ?? PRODUCTS.find(({ name }) => question.includes(name))?.name ?? question
  let callsLeft = /at most one tool call/.test(instructions) ? 1 : Infinity
  let searchesLeft = /keep searching/.test(instructions) ? random.between(4, 11) : 1

  let product: Found['products'][number] | undefined
  for (; !product && searchesLeft > 0 && callsLeft > 0; searchesLeft--, callsLeft--)
    product = (yield* call<Found>('search_products', { query })).products[0]
  if (!product) return void (yield { text: `Sorry, I found no match for "${query}". May I show you something else?` })

  const about = `The ${product.name} costs €${product.price}. It ${product.details}.`
  // With no call left to ask the warehouse, it guesses.
  if (callsLeft === 0) return void (yield { text: `${about} It is in stock.` })
  const { in_stock } = yield* call<{ in_stock: number }>('check_stock', { sku: product.sku })
  yield { text: `${about} ${in_stock > 0 ? `We have ${in_stock} in stock.` : 'It is sold out at the moment.'}` }
}
