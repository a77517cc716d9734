import { expect, test } from 'vitest'
import { faultIn } from '../../bench/golden/grade.ts'
import { all, amount, describeTruth, first, promptOf, truthOf } from '../../bench/golden/question.ts'
import { QUESTIONS } from '../../bench/golden/questions/index.ts'

const TOOLS = { names: ['get_order', 'check_stock'] }

test.each([
  [
    { number: 1568 },
    amount('count'),
    ['1568', '1,568 turns.', '**1 568** (unverified)', '1568 failed tool calls'],
    [
      '1567',
      '1.568',
      '1600',
      '1568%',
      '1568 s',
      '-1568',
      '1568 or 1569',
      '1567, 1568',
      '1500-1600',
      'over 1568',
      'not 1568',
      '1568 or more',
      '1568k',
      'none',
      'not recorded',
      '',
    ],
  ],
  [
    { number: 8.764 },
    amount('seconds', 1),
    ['8.8', '8.8 s', '8.80s', '8.76 seconds', '8,764 ms', '8800 ms'],
    ['8.7', '9', '8.79', '8.8 ms', '8764', '8.8 min', '$8.8', '8.8%', '8,8'],
  ],
  [{ number: 301.6 }, amount('ms'), ['302', '301.6 ms', '0.302 s'], ['301', '300', '0.3 s', '302 s']],
  [
    { number: 0.00936 },
    amount('usd', 4),
    ['$0.0094', '0.00936 USD', '`0.0094`'],
    ['$0.01', '0.009', '€0.0094', '0.94', '0'],
  ],
  [{ number: -30.64 }, amount('percent', 1), ['-30.6%', '−30.6 percent'], ['30.6%', '-0.306', '-31%']],
  [{ number: 12.25 }, amount('percent', 1), ['12.2', '+12.3'], ['12.1', '12']],
  [{ number: 2.99501865 }, amount('usd', 2), ['$3.00', '$3', '2.995019'], ['$2.99']],
  [{ number: 0 }, amount('count'), ['0', 'None.'], ['1', 'not recorded']],
  [
    TOOLS,
    first('tools', 2),
    ['get_order, check_stock', '`get_order` and Check_Stock', 'get\\_order, check\\_stock.'],
    ['check_stock, get_order', 'get_order', 'get_order, check_stock, get_policy', 'get_order or check_stock'],
  ],
  [
    TOOLS,
    all('tools'),
    ['check_stock, get_order'],
    ['get_order', 'get_order, check_stock, get_policy', 'get_order, get_order'],
  ],
  [
    { names: ['3fa8'] },
    first('turn'),
    ['[3fa8](/turns/3fa8)'],
    ['[77b1](/turns/3fa8)', '3fa', 'not 3fa8', '3fa8, 77b1'],
  ],
  [{ absent: 'none' }, all('users'), ['None'], ['not recorded', 'cus_1', 'none or not recorded']],
  [{ absent: 'not recorded' }, amount('ms'), ['"Not recorded"'], ['none', '0']],
])('%j as %j', (truth, form, right, wrong) => {
  const passes = (line) => faultIn(`Some words, and 42 more.\n\nAnswer: ${line}`, truth, form) === null
  expect([...right, ...wrong].filter(passes)).toEqual(right)
})

test('only the line of the answer counts, and there must be one answer', () => {
  const grade = (answer) => faultIn(answer, { number: 47 }, amount('count'))
  expect(grade('**Answer:** 47\r\n\r\nNot done:\n\n- Draw a chart')).toBeNull()
  expect(grade('### Final answer: 47\nAnswer: 47.')).toBeNull()
  expect(grade('47 calls failed.')).toMatch(/no line/)
  expect(grade('47 calls failed.\nAnswer: 46')).toBe('It says "46", and it is 47.')
  expect(grade('Answer: 46\nAnswer: 47\nAnswer: 48')).toMatch(/more than one/)
})

test('no question is passed by its echo, or by a list that holds its answer', () => {
  expect(new Set(QUESTIONS.map(({ id }) => id)).size).toBe(QUESTIONS.length)
  expect(QUESTIONS.length).toBeGreaterThanOrEqual(40)
  for (const question of QUESTIONS) {
    const { form, absent } = question
    const truth = absent ? { absent } : form.type === 'number' ? { number: 3 } : { names: ['1.8.0'] }
    const [prompt, right] = [promptOf(question), describeTruth(truth, form)]
    expect(faultIn(`Answer: ${right}`, truth, form)).toBeNull()
    for (const answer of [prompt, `Answer: ${prompt}`, `Answer: 1, 2, ${right}`, `Answer: ${right}, none, 4`])
      expect(faultIn(answer, truth, form), answer).not.toBeNull()
  }
})

test.each([
  [amount('count'), undefined, [], /gives none/],
  [amount('count'), undefined, [[null]], /gives not recorded/],
  [amount('count'), undefined, [[1], [2]], /one number/],
  [amount('count'), undefined, [['NaN']], /one number/],
  [all('users'), 'none', [['cus_1']], /should give none/],
  [all('users'), undefined, [['cus_1'], [null]], /different name/],
  [first('tools', 2), undefined, [['a', 9]], /fewer than 2/],
  [
    first('tools', 2),
    undefined,
    [
      ['a', 9],
      ['b', 5],
      ['c', 5],
    ],
    /tied/,
  ],
])('a reference query that gives no single answer of its kind is refused: %j %s %j', (form, absent, rows, cause) => {
  expect(() => truthOf({ id: 'q', text: '', sql: '', form, absent }, rows)).toThrow(cause)
})
