import { excerpt } from '../store/format.ts'

/** An error without the values that differ from case to case, so that one cause reads the same each time. */
export function errorShape(error: string | null): string {
  const shape = excerpt(error ?? '', 300)
    .replace(/^(?:\w+ )?error:? *(?=\S)/i, '')
    .replace(/\bhttps?:\/\/\S+|\S+@\S+\.\w+|(?<![\w])[~.]?(?:[\w.-]*[/\\][\w.-]+)+\/?/g, '…')
    .replace(/(?<!\w)(["'`]).*?\1(?!\w)/g, '…')
    // HTTP statuses are the one kind of number that tells causes apart.
    .replace(
      /(?<=^|(?:http|status|code|error)\W{0,3})([45]\d\d)\b|[\w#$-]*\d(?:[\w-]|[.,:]\d)*/gi,
      (_, status) => status ?? '…',
    )
  return excerpt(shape, 100)
}

/** Errors that may well pass by themselves, so that trying again is reasonable. */
export function isTransient(error: string | null): boolean {
  return /time[d ]*out|temporar|unavailable|try again|rate.?limit|overloaded|connection|network|\b(429|50[0234])\b|ECONN/i.test(
    error ?? '',
  )
}
