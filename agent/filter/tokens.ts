export interface Token {
  /** As it was typed, and where. */
  text: string
  start: number
  end: number
  /** In lower case, with one spelling for dashes and apostrophes. */
  word: string
  quoted: boolean
  /** A comma or the like follows. */
  pause: boolean
}

const TOKEN = new RegExp(
  [
    /(?<quoted>["“„«「][^"“”»」]*[^\s"“”»」]\s*["“”»」]|(?<!\S)['‘][^'‘’]*[^\s'‘’]['’](?![\p{L}\p{N}]))/u,
    /[<>!]=|[<>≤≥|]/u,
    // The signs that other search boxes take for "not", and their keys.
    /(?<!\S)[-!](?=[\p{L}"“])|(?:tool|model|user|project|rule)(?=[:=])/u,
    // Punctuation belongs to a word only inside it, and a comma only inside a number.
    /(?:\.(?=\d))?[^\s,;.:=?!()"“”<>≤≥|](?:(?:[^\s,;!()<>≤≥|]|(?<=\d),(?=\d))*[^\s,;.:=?!()"“”<>≤≥|])?/u,
  ]
    .map(({ source }) => source)
    .join('|'),
  'giu',
)

export function tokensOf(text: string): Token[] {
  return [...text.matchAll(TOKEN)].map(({ 0: typed, index: start, groups }) => ({
    text: typed,
    start,
    end: start + typed.length,
    word: typed.normalize('NFKC').toLowerCase().replace(/[–—]/g, '-').replace(/’/g, "'"),
    quoted: groups?.quoted !== undefined,
    pause: /^\s*[,;]/.test(text.slice(start + typed.length)),
  }))
}

export function phraseOf(tokens: Token[]): string {
  return tokens.map(({ word }) => word).join(' ')
}

/** A pattern for a whole phrase. */
export function whole(source: string): RegExp {
  return new RegExp(`^(?:${source})$`, 'u')
}
