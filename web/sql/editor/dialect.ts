import { SQLDialect } from '@codemirror/lang-sql'

// The stock dialects reserve words such as name, input, result and role, which are columns here.
const KEYWORDS = `all and anti any as asc asof between by case cast cross day desc describe distinct else end escape except
  exclude exists filter first following from full group having hour ilike in inner intersect interval is join last lateral
  left like limit minute month natural not nulls offset on or order outer over partition pivot preceding qualify recursive
  right rows sample second select semi summarize then try_cast unbounded union unpivot using values week when where window
  with year`

const TYPES = 'bigint boolean date decimal double hugeint int integer json timestamp timestamptz varchar'

export const FUNCTIONS: string[] = `abs any_value arg_max arg_min avg bool_and bool_or coalesce concat_ws contains count
  count_if date_diff date_trunc epoch_ms greatest json_each json_keys json_valid lag lead least length list lower max median
  min now nullif quantile_cont range regexp_extract regexp_matches replace round row_number strftime string_agg sum
  time_bucket trim unnest upper`.split(/\s+/)

export const DUCKDB: SQLDialect = SQLDialect.define({
  keywords: KEYWORDS.replace(/\s+/g, ' '),
  types: TYPES,
  builtin: FUNCTIONS.join(' '),
  doubleDollarQuotedStrings: true,
})
