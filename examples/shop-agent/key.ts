/** For a server that requires keys. */
export function keyHeaders(): Record<string, string> {
  const key = process.env.TRACEHOUND_KEY
  return key ? { authorization: `Bearer ${key}` } : {}
}
