/** A stretch of a text, and what it is. */
export type Match = [from: number, to: number, kind: string]

// Every pattern begins with fixed characters and has no choice to go back on, so that none is slow on any text.

const TOKENS: Record<string, RegExp> = {
  'anthropic-key': /sk-ant-[\w-]{20,}/,
  'openai-key': /sk-(?:proj|svcacct|admin)-[\w-]{20,}/,
  'api-key':
    /[sp]k-(?:lf|or-v1)-[\w-]{20,}|(?:sk-|gsk_|xai-|pplx-|hf_|r8_|csk-|fw_)[A-Za-z\d]{20,}|(?:lsv2_(?:pt|sk)_|tvly-|nvapi-|pcsk_)[\w-]{20,}/,
  'google-key': /AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/,
  'tracehound-key': /th_[\da-f]{48}/,
  'aws-key': /(?:AKIA|ASIA)[A-Z\d]{16}/,
  'github-token': /gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,}/,
  'gitlab-token': /glpat-[\w.-]{19,}[\w-]/,
  'slack-token': /x(?:ox[abeprs]|app)-[A-Za-z\d-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/,
  'stripe-key': /[sr]k_(?:live|test)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d+/=]{24,}/,
  'registry-token': /npm_[A-Za-z\d]{36}|pypi-[\w-]{50,}/,
  'sendgrid-key': /SG\.[\w-]{22}\.[\w-]{43}/,
  jwt: /(?<![\w-]-|_)eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
  // Also one that was cut off before its end.
  'private-key':
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\w\s+/=\\:,.]*(?:-(?!----)[\w\s+/=\\:,.]*){0,20}(?:-----END [A-Z ]{0,40}-----)?/,
}

const KINDS = Object.keys(TOKENS)
/** In JSON that was cut short, a token may follow the letter of an escape, and in a header's variable a %20. */
const ANY_TOKEN = new RegExp(
  `(?:(?<![A-Za-z\\d])|(?<=\\\\[nrt]|%20))(?:${Object.values(TOKENS)
    .map(({ source }) => `(${source})`)
    .join('|')})`,
  'g',
)

const NAMES =
  'passw(?:or)?d|passphrase|secret|(?:api|secret|private|secret[_-]?access|account)[_-]?key|(?:access|refresh|auth|api|session|bearer|bot)[_-]?token'
const SECRET_KEY = new RegExp(`(?:${NAMES}|authorization|(?:^|[._-])cookie)$`, 'i')

/** These are secret by what stands before them. Each ends with the secret, as its last group that matched. */
const IN_CONTEXT: [kind: string, RegExp][] = [
  [
    'credential',
    /(?:\b[Bb]earer (?=[\w.~+/-]{0,200}\d)|[Aa]uthorization\W{1,6}(?:Basic|Bearer|Token) )([\w.~+/-]{8,}=*)/g,
  ],
  ['password', /:\/\/[^\s:/@"']{0,100}:([^\s/@"']{1,200})(?=@)/g],
  [
    'credential',
    // Without quotes it needs a digit, or much of any source code would go.
    new RegExp(
      `(?:${NAMES})\\\\{0,3}["']? ?[:=] ?(?:\\\\{0,3}["']([^"'\\\\\\n]{4,500})|(?=[\\w+/.~!@#$%^*-]{0,200}\\d)([\\w+/.~!@#$%^*=-]{6,}))`,
      'gi',
    ),
  ],
]

/** Whether a text is a secret because it is the value of this key. */
export function isSecretKey(key: string): boolean {
  return SECRET_KEY.test(key.slice(-30))
}

export function findSecrets(text: string): Match[] {
  const matches: Match[] = []
  for (const found of allOf(ANY_TOKEN, text)) {
    const kind = KINDS[found.findLastIndex((group) => group !== undefined) - 1] as string
    matches.push([found.index, found.index + found[0].length, kind])
  }
  for (const [kind, pattern] of IN_CONTEXT) {
    for (const found of allOf(pattern, text)) {
      const end = found.index + found[0].length
      matches.push([end - (found.findLast((group) => group !== undefined) as string).length, end, kind])
    }
  }
  return matches
}

/** `matchAll` would copy the pattern for each text. */
function allOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const all: RegExpExecArray[] = []
  pattern.lastIndex = 0
  for (let found = pattern.exec(text); found; found = pattern.exec(text)) all.push(found)
  return all
}
