const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g
const MAX_LENGTH = 500_000
const MAX_INDENT = 20

/** Indents JSON and decodes its \u escapes. It works on tokens, since parsing would round long numbers. */
export function indentJson(text: string): string {
  if (!isJsonDocument(text)) return text
  let depth = 0
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`
  const laidOut = (text.match(TOKEN) ?? []).map((token) => {
    if (token === '{' || token === '[') {
      depth++
      return token + newLine()
    }
    if (token === '}' || token === ']') {
      depth--
      return newLine() + token
    }
    if (token === ',') return token + newLine()
    if (token === ':') return ': '
    return token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : token
  })
  return laidOut.join('')
}

function isJsonDocument(text: string): boolean {
  if (text.length > MAX_LENGTH || !/^\s*[{[]/.test(text)) return false
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}
