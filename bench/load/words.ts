import type { Random } from '../../examples/simulation/random.ts'

const ONSETS = 'b c d f g h l m n p r s t v w st tr sh ch th pl br'.split(' ')
const RHYMES = 'a e i o u an en in on ar er or at et ess ing ed ion al ly'.split(' ')
const VOCABULARY = 20_000

/** Made-up words with a language's frequencies, so that they compress about as well as prose does, and no better. */
export function createWriter(random: Random): (characters: number) => string {
  const syllable = (): string => random.pick(ONSETS) + random.pick(RHYMES)
  const words = Array.from({ length: VOCABULARY }, (_, rank) =>
    Array.from({ length: rank < 50 ? 1 : rank < 3000 ? 2 : 3 }, syllable).join(''),
  )
  return (characters) => {
    const length = characters * (0.5 + random.next())
    let text = ''
    while (text.length < length) text += `${words[Math.floor(VOCABULARY ** random.next()) - 1]} `
    return `${text.trimEnd()}.`
  }
}
