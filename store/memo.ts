const MOST_KEPT = 5000
const LONGEST_KEY = 500

/** Remembers a pure function's answers for the names that traffic repeats. A flood of other names only empties it. */
export function memoise<Result>(compute: (name: string) => Result): (name: string) => Result {
  const known = new Map<string, Result>()
  return (name) => {
    const had = known.get(name)
    if (had !== undefined) return had
    const result = compute(name)
    if (known.size >= MOST_KEPT) known.clear()
    if (name.length <= LONGEST_KEY) known.set(name, result)
    return result
  }
}
