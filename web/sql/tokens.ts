export interface Token {
  /** In lower case, and a name without its quotes. */
  text: string
  from: number
}

const TOKEN = /--.*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|\$\$[\s\S]*?(?:\$\$|$)|"[^"]*"?|[\p{L}\p{N}_]+|\S/gu

/** All but the comments. It copes with SQL that is half written. */
export function tokenize(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)]
    .filter(([text]) => !/^(--|\/\*)/.test(text))
    .map(({ 0: text, index }) => ({ text: text.toLowerCase().replace(/^"|"$/g, ''), from: index }))
}

export interface Source {
  name: string
  alias: string | undefined
  from: number
}

const AFTER_SOURCES = /^(select|where|group|having|order|limit|qualify|window|union|except|intersect)$/
const NO_ALIAS = /^(join|left|right|inner|full|cross|natural|semi|anti|asof|on|using|pivot|unpivot)$/

function isName(text = ''): boolean {
  return /^[\p{L}_]/u.test(text) && !AFTER_SOURCES.test(text) && !NO_ALIAS.test(text)
}

/** The places of the tokens, or of the end, at which a view or a CTE is due. */
function sourcePlaces(tokens: Token[]): number[] {
  const isInFrom = [false]
  return tokens.flatMap(({ text }, index) => {
    if (text === '(' || text === '[') isInFrom.unshift(false)
    else if (text === ')' || text === ']') isInFrom.shift()
    else if (AFTER_SOURCES.test(text)) isInFrom[0] = false
    else if (text === 'from' && tokens[index - 1]?.text !== 'distinct') isInFrom[0] = true
    const leads = isInFrom[0] ? ['from', 'join', ','] : ['describe', 'summarize']
    return leads.includes(text) ? index + 1 : []
  })
}

/** What a query reads from, in its subqueries too. */
export function sourcesOf(sql: string): Source[] {
  const tokens = tokenize(sql)
  return sourcePlaces(tokens).flatMap((place) => {
    const at = tokens[place + 1]?.text === '.' ? place + 2 : place
    const [source, second, third] = tokens.slice(at, at + 3)
    if (!source || !isName(source.text)) return []
    const alias = second?.text === 'as' ? third?.text : second?.text
    return { name: source.text, alias: isName(alias) ? alias : undefined, from: source.from }
  })
}

export function endsBeforeSource(sql: string): boolean {
  const tokens = tokenize(sql)
  return sourcePlaces(tokens).includes(tokens.length)
}
