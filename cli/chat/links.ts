import { PAGES } from '../../agent/citations.ts'

const CODE = /(?<fence>`{3,}|~{3,})[^\n`]*\n[\s\S]*?(?:\k<fence>|$)|(?<ticks>`+)[^`\n]+\k<ticks>/
const TARGET = /\]\((?<target>(?:[^()\n]|\([^()\n]*\))*)\)/
/** Such as `[name]: https://…`, which gives its address to each `[name]` and `![name]`. */
const DEFINITION = /(?<=(?:^|\n)[ \t>]*)\[(?<name>[^\]\n]+)\]:\s*(?<address>\S*[/.]\S+)/
const TOKEN = new RegExp([CODE, /\\./, DEFINITION, /!?\[/, TARGET, /\]\(?/].map(({ source }) => source).join('|'), 'g')
const OWN_PAGE = new RegExp(String.raw`^/(?:${PAGES})/\S+$`)
const DOTS = /[/\\](?:\.|%2e){1,2}(?:[/\\?#]|$)/i

/**
 * A trace can put words in the model's mouth, and its Markdown may be piped to a viewer. So links to our own pages get
 * `origin`, and other links and images become their words and their address, as in the web app.
 */
export function withInertLinks(markdown: string, origin = ''): string {
  let [text, read] = ['', 0]
  const opened: number[] = []
  for (const { 0: token, index, groups: { target, name, address } = {} } of markdown.matchAll(TOKEN)) {
    text += markdown.slice(read, index)
    read = index + token.length
    if (token === '[' || token === '![') opened.push(text.length)
    const start = token.startsWith(']') ? opened.pop() : undefined
    if (name !== undefined) text += `${name} (${address})`.replaceAll('](', '] (')
    else if (start === undefined || target === undefined) text += token.replace(/^\]\(/, '] (')
    else
      text =
        text.slice(0, start) + rewrite(text.slice(start), target.trim(), origin) + (markdown[read] === '(' ? ' ' : '')
  }
  return text + markdown.slice(read)
}

function rewrite(opening: string, target: string, origin: string): string {
  const address = target.replaceAll('](', '] (')
  if (opening.startsWith('!')) return `[image: ${[opening.slice(2), address].filter(Boolean).join(', ')}]`
  if (OWN_PAGE.test(address) && !DOTS.test(address)) return `${opening}](${origin}${address})`
  const words = opening.slice(1)
  return words === address ? words : `${words} (${address})`
}
