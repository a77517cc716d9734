import { expect, test } from 'vitest'
import { searchPatterns } from '../../store/text-search.ts'

const finds = (query, text) => new RegExp(searchPatterns(query).join('|'), 'iu').test(text)
const slashes = (count) => '\\'.repeat(count)

// With a pattern that can match in two ways, none of these would end.
test.each([
  ['backslashes', `${slashes(30)}x`, slashes(5000)],
  ['backslashes and quotes', `${'\\"'.repeat(40)}x`, `${slashes(7)}"`.repeat(200)],
  ['an escaped letter', 'é', slashes(1_000_000)],
  ['backslashes and escaped letters', `${'\\é'.repeat(40)}x`, `${slashes(6)}u00e9`.repeat(200)],
  ['decomposed letters', `${'é'.repeat(60)}x`, 'e\\u0301'.repeat(200)],
  ['letters of two cases', `${'aяi🌲𐐨'.repeat(60)}x`, 'aяi🌲𐐨'.repeat(200)],
  ['spaces and backslashes', `"${'\\ '.repeat(40)}x"`, '\\\\n'.repeat(2000)],
  ['spaces and typed line breaks', `"${'\\n '.repeat(40)}x"`, '\\n'.repeat(2000)],
  ['escaped spaces', '"n x"', '\\n'.repeat(100_000)],
])('a search for %s ends', (_, query, text) => {
  expect(finds(query, text)).toBe(false)
})

test.each(['C:\\é', 'a\\"b', '\\\\host\\share\\', 'a\\/b', '[a-b]^', 'a\\ b', 'a \\b'])(
  '%s is found at each depth of JSON',
  (typed) => {
    let text = typed
    for (let depth = 0; depth <= 3; depth++) {
      expect([depth, finds(typed.includes(' ') ? `"${typed}"` : typed, text)]).toEqual([depth, true])
      text = JSON.stringify(text).replace('é', '\\u00e9')
    }
  },
)
