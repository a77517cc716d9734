export const DIALECT_IDS = ['duckdb', 'clickhouse'] as const
/** The SQL that a store speaks. */
export type Dialect = (typeof DIALECT_IDS)[number]

/** What is said otherwise in each, for the SQL that Tracehound itself sends through the door. */
export interface Phrases {
  title: string
  text(value: string): string
  /** Interpolated between two ranks. */
  quantile(value: string, share: number): string
  /** The value in the row whose key is least, or greatest. */
  argMin(value: string, key: string): string
  argMax(value: string, key: string): string
  /** An aggregate that gives a list. */
  list(value: string): string
  /** A row for each item of a list. */
  unnest(list: string): string
  /** A list of the keys of a JSON object. */
  keys(json: string): string
}

export const PHRASES: Record<Dialect, Phrases> = {
  duckdb: {
    title: 'DuckDB',
    text: (value) => `'${value.replaceAll("'", "''")}'`,
    quantile: (value, share) => `quantile_cont(${value}, ${share})`,
    argMin: (value, key) => `arg_min(${value}, ${key})`,
    argMax: (value, key) => `arg_max(${value}, ${key})`,
    list: (value) => `list(${value})`,
    unnest: (list) => `unnest(${list})`,
    keys: (json) => `json_keys(${json})`,
  },
  clickhouse: {
    title: 'ClickHouse',
    text: (value) => `'${value.replace(/['\\]/g, '$&$&')}'`,
    quantile: (value, share) => `quantileExactInclusive(${share})(${value})`,
    argMin: (value, key) => `argMin(${value}, ${key})`,
    argMax: (value, key) => `argMax(${value}, ${key})`,
    list: (value) => `groupArray(${value})`,
    unnest: (list) => `arrayJoin(${list})`,
    keys: (json) => `JSONExtractKeys(${json})`,
  },
}
