import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { LANGUAGES } from '../../web/first-run/guides/index.ts'
import { pathOf } from '../support/process.ts'

const docs = readFileSync(pathOf('docs/senders.md'), 'utf8')
const guides = LANGUAGES.flatMap((language) =>
  language.guides('http://127.0.0.1:4318').map((guide) => ({ ...guide, language: language.name })),
)

test.each(guides.filter(({ steps }) => steps[0].title === 'Install'))(
  'the docs say which versions $language with $name was run with',
  ({ language, name, steps }) => {
    const rows = docs.split('\n').filter((row) => [name, 'all'].some((of) => row.startsWith(`| ${language} | ${of} |`)))
    const versioned = [...rows.join().matchAll(/`([^`]+)` \d/g)].map(([, known]) => known)
    const installed = steps[0].code.split(' ').slice(2)
    expect(versioned).toEqual(expect.arrayContaining(installed.map((given) => /[@\w/-]+/.exec(given)[0])))
  },
)

test('the docs give the variables that the page gives', () => {
  expect(docs).toContain(guides.find(({ id }) => id === 'opentelemetry').steps[0].code)
})
