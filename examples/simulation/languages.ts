import type { InTransit } from './healthy.ts'
import { call, type Scenario, type Script } from './scenario.ts'

const PHRASES: [question: string, answer: string][] = [
  ['Wo bleibt meine Bestellung {id}?', 'Ihr Paket ist unterwegs und kommt voraussichtlich am {date} an.'],
  ['¿Dónde está mi pedido {id}?', 'Tu paquete está en camino y debería llegar el {date}.'],
  ['Où en est ma commande {id} ?', 'Votre colis est en route et devrait arriver le {date}.'],
  ['注文 {id} はいつ届きますか？', 'お荷物は配送中で、{date} に到着する予定です。'],
  ['Де моє замовлення {id}?', 'Ваша посилка вже в дорозі. Очікувана дата доставки: {date}.'],
  ['أين طلبي رقم {id}؟', 'شحنتك في الطريق، ومن المتوقع أن تصل في {date}.'],
  ['मेरा ऑर्डर {id} कब आएगा?', 'आपका पार्सल रास्ते में है और {date} तक पहुँचने की उम्मीद है।'],
]

/** "Where is my order?", once for each language. */
export const IN_OTHER_LANGUAGES: Scenario[] = PHRASES.map(([question, answer]) => ({ shipped: { id } }) => ({
  question: question.replace('{id}', id),
  *script(): Script {
    const { expected } = yield* call<InTransit>('track_parcel', { order_id: id })
    yield { text: answer.replace('{date}', expected) }
  },
}))
