import type { Reads } from '../store/reads.ts'
import type { Agent } from './harness/agent.ts'

const EVAL_PAGES = ['datasets', 'experiments', 'evaluators', 'labelling', 'prompts', 'replays']
/** The first parts of the addresses that an answer may link to. */
export const PAGES: string = ['turns', 'sessions', 'issues', 'rules', ...EVAL_PAGES].join('|')

/** For the pages whose subjects are not in the telemetry. */
export type HasPage = (page: string, id: string, query: URLSearchParams) => Promise<boolean>

/** Only the address, since the words of a link can hold figures and ids of their own. */
const PATH = String.raw`\/(?:${PAGES})\/[^)\s>]{1,1000}`
const LINK = new RegExp(String.raw`(?<=\])\(\s{0,9}<?(${PATH})[^)\n]{0,200}\)|(?<=\]:\s{0,9})<?(${PATH})>?`, 'g')
const BARE_ID = /`?\b([\da-f]{32}|[\da-f]{16})\b`?/gi
const MAX_CITATIONS = 200

/** Finds the links to our own pages and the bare ids in an answer, and looks each up. */
export function citationChecker(
  reads: Pick<Reads, 'existing'>,
  ruleIds: () => string[],
  hasPage: HasPage = async () => false,
): NonNullable<Agent['citationsIn']> {
  return async (answer) => {
    const links = [...answer.matchAll(LINK)].map((match) => ({ match, ...readLink(match[1] ?? match[2] ?? '') }))
    const isInLink = (index: number): boolean =>
      links.some(({ match }) => index >= match.index && index < match.index + match[0].length)
    const bare = [...answer.matchAll(BARE_ID)]
      .filter((match) => !isInLink(match.index) && !/^[1-9]\d{15}$/.test(match[1] ?? ''))
      .map((match) => ({ match, needs: [{ kind: undefined, id: (match[1] ?? '').toLowerCase() }] }))
    const cited = [...links, ...bare]
    const known = [
      ...(await reads.existing(cited.slice(0, MAX_CITATIONS).flatMap(({ needs }) => needs.map(({ id }) => id)))),
      ...ruleIds().map((id) => ({ kind: 'rule', id, turnId: null })),
    ]
    for (const { page, name, query, href } of links.slice(0, MAX_CITATIONS))
      if (EVAL_PAGES.includes(page) && (await hasPage(page, name, query)))
        known.push({ kind: 'page', id: href, turnId: null })
    return cited.map(({ match, needs }) => ({
      start: match.index,
      end: match.index + match[0].length,
      exists: needs.every((need: Need) =>
        known.some(
          ({ kind, id, turnId }) =>
            id === need.id && kind === (need.kind ?? kind) && turnId === (need.turnId ?? turnId),
        ),
      ),
    }))
  }
}

/** Without a kind, anything of that id will do. */
type Need = { kind: string | undefined; id: string; turnId?: string | undefined }

function readLink(href: string): { href: string; page: string; name: string; query: URLSearchParams; needs: Need[] } {
  const { pathname, searchParams } = new URL(href, 'http://page')
  const [, page = '', ...rest] = pathname.split('/')
  const given = decode(rest.join('/'))
  const link = { href, page, name: given, query: searchParams }
  if (EVAL_PAGES.includes(page)) return { ...link, needs: [{ kind: 'page', id: href }] }
  const id = page === 'sessions' ? given : given.toLowerCase()
  const turnId = page === 'turns' ? id : undefined
  const parts = ['turn', 'span', 'finding'].flatMap((kind) => {
    const part = searchParams.get(kind)?.toLowerCase()
    return part ? { kind, id: part, turnId } : []
  })
  return { ...link, needs: [{ kind: page.slice(0, -1), id }, ...parts] }
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}
