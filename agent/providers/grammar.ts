/** llama.cpp refuses 2,000 repetitions, and fewer where they nest. */
const MAX_BOUND = 200

/**
 * llama.cpp, and LM Studio with it, turn the tools' schemas into a grammar, and fail on a large bound or on a pattern
 * with an escape such as `\d`. Those are left out: the tool checks its arguments anyway, and tells the model.
 */
export function forGrammar<Schema extends object>(schema: Schema): Schema {
  const isTooMuch = (key: string, value: unknown): boolean =>
    typeof value === 'number'
      ? /^(min|max)(Length|Items)$/.test(key) && value > MAX_BOUND
      : key === 'pattern' && typeof value === 'string'
  return JSON.parse(JSON.stringify(schema, (key, value) => (isTooMuch(key, value) ? undefined : value)))
}
