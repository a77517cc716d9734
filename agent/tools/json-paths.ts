/** The jq path of the value at each of these offsets, which ascend, in compact JSON. */
export function pathsAt(json: string, offsets: number[]): string[] {
  const paths: string[] = []
  /** An index in each open list, and a quoted key in each open object: empty until the key has been read. */
  const trail: (number | string)[] = []
  let stringStart = -1

  for (const { 0: token, index } of json.matchAll(/\\.|["{}[\],]/g)) {
    if (stringStart >= 0 && token !== '"') continue
    if (token === '"' && stringStart < 0) {
      stringStart = index
      continue
    }
    const last = trail.at(-1)
    if (token === '"' && last === '') trail[trail.length - 1] = json.slice(stringStart, index + 1)
    stringStart = -1
    while ((offsets[paths.length] ?? Number.POSITIVE_INFINITY) < index) paths.push(pathOf(trail))
    if (paths.length === offsets.length) break

    if (token === '{' || token === '[') trail.push(token === '{' ? '' : 0)
    else if (token === '}' || token === ']') trail.pop()
    else if (token === ',') trail[trail.length - 1] = typeof last === 'number' ? last + 1 : ''
  }
  return paths
}

function pathOf(trail: (number | string)[]): string {
  const steps = trail.map((step) =>
    /^"[a-z_]\w*"$/i.test(`${step}`) ? `.${`${step}`.slice(1, -1)}` : step === '' ? '' : `[${step}]`,
  )
  return steps.join('').replace(/^(?!\.)/, '.')
}
