import { z } from 'zod'
import { type Dialect, PHRASES } from '../../store/dialects.ts'
import { excerpt } from '../../store/format.ts'
import { type SqlDoor, SqlError, type ViewSchema } from '../../store/sql.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { tidy } from './numbers.ts'
import { chooseProject, inProject, latestTurns, projectInput, scopeOf } from './project.ts'
import { asToolError, records } from './query.ts'

/** The columns whose values a query has to spell right. All are short, so counting them reads no payload. */
const NAMING = new Set([
  'project',
  'agent',
  'name',
  'tool',
  'model',
  'provider',
  'rule',
  'kind',
  'scope',
  'finish_reason',
])
const MAX_VALUES = 40
const SAMPLE = { turns: 100, spans: 1000, spanBytes: 200_000, keys: 60 }

export function schema(telemetry: Telemetry): Tool {
  const { sql: door, reads } = telemetry

  async function overview(views: ViewSchema[], project: string | undefined, signal: AbortSignal): Promise<object> {
    const valuesOf = async (view: string, column: string): Promise<unknown> =>
      (await commonValues(view, [column], project, signal))[column]
    return {
      projects: await records(
        door,
        `SELECT project, count(*) AS turns, min(start_time) AS first_turn, max(start_time) AS last_turn
         FROM turns WHERE ${inProject(door, undefined)} OR ${inProject(door, project)} GROUP BY project ORDER BY last_turn DESC LIMIT ${MAX_VALUES}`,
        signal,
      ),
      turns_by_agent: await valuesOf('turns', 'agent'),
      calls_by_tool: await valuesOf('tool_calls', 'tool'),
      calls_by_model: await valuesOf('model_calls', 'model'),
      findings_by_rule: await valuesOf('findings', 'rule'),
      views: Object.fromEntries(
        views.map(({ name, columns }) => [name, columns.map((column) => column.name).join(', ')]),
      ),
    }
  }

  async function commonValues(
    view: string,
    columns: string[],
    project: string | undefined,
    signal: AbortSignal,
  ): Promise<Record<string, object>> {
    const values: Record<string, object> = {}
    for (const column of columns) {
      const rows = await records<{ value: string; count: number; kinds: number }>(
        door,
        `SELECT ${column} AS value, count(*) AS count, count(*) OVER () AS kinds FROM ${view}
         WHERE ${inProject(door, project)} AND ${column} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ${MAX_VALUES}`,
        signal,
      )
      const more = (rows[0]?.kinds ?? 0) - rows.length
      const counts = rows.map(({ value, count }) => [value.length > 200 ? excerpt(value, 200) : value, count])
      values[column] = Object.fromEntries(more > 0 ? [...counts, ['…', `${more} rarer values`]] : counts)
    }
    return values
  }

  async function detail(
    { name, description, columns }: ViewSchema,
    project: string | undefined,
    signal: AbortSignal,
  ): Promise<object> {
    const names = columns.map((column) => column.name)
    const times = names.includes('start_time') ? ', min(start_time) AS first_start, max(start_time) AS last_start' : ''
    const about = {
      view: name,
      description,
      columns: Object.fromEntries(
        columns.map((column) => [column.name, [column.type, column.description].filter(Boolean).join(': ')]),
      ),
    }
    if (name === 'spans') return { ...about, ...(await sampleSpans(telemetry, project)) }
    const [extent] = await records(
      door,
      `SELECT count(*) AS row_count${times} FROM ${name} WHERE ${inProject(door, project)}`,
      signal,
    )
    const naming = names.filter((column) => NAMING.has(column))
    return { ...about, ...extent, rows_by_value: await commonValues(name, naming, project, signal) }
  }

  return defineTool({
    name: 'schema',
    description:
      "The real projects, time range, agents, tools, models and rules. With a view: its columns' types, meanings and values (for spans, the attribute keys).",
    input: z.object({ view: z.string().optional(), project: projectInput }),
    async run(input, context) {
      const project = await chooseProject(reads, input.project, context)
      const views = await door.schema()
      const view = views.find(({ name }) => name === input.view?.trim().toLowerCase())
      if (input.view && !view)
        throw new ToolError(
          `there is no view ${input.view}`,
          `The views are ${views.map(({ name }) => name).join(', ')}.`,
        )
      const found = await (view ? detail(view, project, context.signal) : overview(views, project, context.signal))
      return { value: tidy({ ...scopeOf(project), ...found }) }
    },
  })
}

/** Of the objects in a column `json`: each key as a `pattern`, with its first few values, or one if they are long. */
const KEYS_IN: Record<Dialect, (objects: string) => string> = {
  duckdb: (objects) => String.raw`
    SELECT left(regexp_replace(key, '\.\d+(\.|$)', '.N\1', 'g'), 120) AS pattern,
      list_sort(list(DISTINCT if(length(value) > 32, left(value, 32) || '…', value)))[:if(max(length(value)) > 32, 1, 4)]
    FROM (SELECT unnest(map_entries(json::MAP(VARCHAR, VARCHAR)), recursive := true) FROM (${objects}))`,
  clickhouse: (objects) => String.raw`
    SELECT leftUTF8(replaceRegexpAll(entry.1, '\\.\\d+(\\.|$)', '.N\\1'), 120) AS pattern,
      arraySlice(
        arraySort(groupUniqArray(if(lengthUTF8(entry.2) > 32, leftUTF8(entry.2, 32) || '…', entry.2))),
        1, if(max(lengthUTF8(entry.2)) > 32, 1, 4))
    FROM (${objects}) ARRAY JOIN JSONExtractKeysAndValues(json, 'String') AS entry`,
}

/** Attributes are most of the database, so their keys come from a sample. Each has its first few values. */
async function sampleSpans({ sql: door, history }: Telemetry, project: string | undefined): Promise<object> {
  const turnIds = await latestTurns(history, SAMPLE.turns, project)
  async function keysOf(column: string): Promise<object | string> {
    const sample = `SELECT ${column} AS json FROM spans WHERE length(${column}) < ${SAMPLE.spanBytes} LIMIT ${SAMPLE.spans}`
    const sql = `${KEYS_IN[door.dialect](sample)} GROUP BY pattern ORDER BY count(*) DESC, pattern LIMIT ${SAMPLE.keys}`
    try {
      return Object.fromEntries((await door.runOnTurns(sql, turnIds, 'user')).rows)
    } catch (error) {
      if (error instanceof SqlError && error.reason === 'timeout')
        return `Too large to sample. Use ${PHRASES[door.dialect].keys(column)} on one turn.`
      return asToolError(error)
    }
  }
  return {
    note: `Up to ${SAMPLE.keys} of the commonest keys in the latest ${turnIds.length} turns, with some values. N stands for an index.`,
    resource: await keysOf('resource'),
    attributes: await keysOf('attributes'),
  }
}

/** For an agent's instructions. */
export async function describeViews(door: SqlDoor): Promise<string> {
  const views = (await door.schema()).map(
    ({ name, columns }) => `${name}(${columns.map((column) => column.name).join(', ')})`,
  )
  return [...views, HOW_TO_WRITE[door.dialect]].join('\n')
}

const HOW_TO_WRITE: Record<Dialect, string> = {
  duckdb: "Write DuckDB's SQL.",
  clickhouse:
    "Write ClickHouse's SQL. JSON is text: use JSONExtractString(attributes, 'key'). An alias hides the column of its name, so give an aggregate another. Select one name once. left() and length() count bytes: use leftUTF8().",
}
