import { unknownView } from '../../door/hints.ts'
import { isObject, type Json, type JsonObject } from '../../json.ts'
import { SqlError } from '../../sql.ts'
import { VIEWS } from '../views.ts'
import { checkFunction } from './functions.ts'

const TABLE_FUNCTIONS = ['unnest', 'range', 'generate_series', 'json_each', 'json_tree']
const QUERY_NODES = ['SELECT_NODE', 'SET_OPERATION_NODE', 'RECURSIVE_CTE_NODE']
const HARMLESS_SOURCES = ['EMPTY', 'JOIN', 'SUBQUERY', 'EXPRESSION_LIST', 'PIVOT']
const ONLY_SELECT = 'Send one SELECT statement. The views cannot be changed.'

/**
 * Walks the output of DuckDB's `json_serialize_sql` and throws unless it is one query that reads only the views.
 * Returns the views that it names. Kinds of node that we do not know are refused.
 */
export function checkParseTree(parsed: JsonObject): string[] {
  if (parsed.error) {
    if (parsed.error_type === 'parser') {
      throw new SqlError(
        String(parsed.error_message),
        "Check the syntax: it is DuckDB's SQL, with 'text' in single quotes.",
      )
    }
    throw new SqlError('only a SELECT statement can be run', `${ONLY_SELECT} A PIVOT must list its values with IN.`)
  }
  const statements = Array.isArray(parsed.statements) ? parsed.statements : []
  if (statements.length === 0) throw new SqlError('there is no statement', 'Try: SELECT * FROM turns LIMIT 10')
  if (statements.length > 1) throw new SqlError(`there are ${statements.length} statements`, 'Send them one at a time.')
  const views = new Set<string>()
  walk(statements, { ctes: [], views })
  return [...views]
}

interface Scope {
  /** A name counts as a CTE only where DuckDB would see it as one; elsewhere it could be a system table. */
  ctes: string[]
  views: Set<string>
}

function walk(node: Json | undefined, outer: Scope): void {
  if (Array.isArray(node)) {
    for (const item of node) walk(item, outer)
    return
  }
  if (!isObject(node)) return
  const { cte_map: cteMap, ...children } = node
  const scope = walkCtes(cteMap, outer)

  if (node.class === 'FUNCTION' || node.class === 'WINDOW') checkFunction(node)
  if (node.class === 'TYPE' && foldCase(node.type_name) === 'array') {
    throw new SqlError('arrays of a fixed size are not supported', 'Cast to a list, as in INTEGER[].')
  }
  if (node.class === 'PARAMETER') throw new SqlError('parameters are not supported', 'Write the value in the query.')
  if (node.class === undefined && typeof node.type === 'string') {
    if ('cte_map' in node && !QUERY_NODES.includes(node.type)) throw new SqlError('this query writes', ONLY_SELECT)
    // Of all nodes, only queries and what stands after FROM can be sampled.
    if ('sample' in node && !('cte_map' in node)) checkSource(node, scope)
  }

  for (const [key, child] of Object.entries(children)) {
    if (node.type === 'TABLE_FUNCTION' && key === 'function' && isObject(child)) walk(Object.values(child), scope)
    else if (node.type === 'RECURSIVE_CTE_NODE' && key === 'right') walk(child, withCte(scope, node.cte_name))
    else walk(child, scope)
  }
}

function walkCtes(cteMap: Json | undefined, outer: Scope): Scope {
  let scope = outer
  for (const cte of isObject(cteMap) && Array.isArray(cteMap.map) ? cteMap.map.filter(isObject) : []) {
    walk(cte.value, scope)
    scope = withCte(scope, cte.key)
  }
  return scope
}

function withCte(scope: Scope, name: Json | undefined): Scope {
  return { ...scope, ctes: [...scope.ctes, foldCase(name)] }
}

/** As DuckDB does it: for ASCII only. */
function foldCase(name: Json | undefined): string {
  return String(name).replace(/[A-Z]/g, (letter) => letter.toLowerCase())
}

function checkSource(source: JsonObject, scope: Scope): void {
  if (source.type === 'BASE_TABLE') {
    const path = isObject(source.qualified_name) ? source.qualified_name.path : null
    const parts = Array.isArray(path) ? path.map(foldCase) : []
    const name = (parts.length === 2 && parts[0] === 'main' ? parts.slice(1) : parts).join('.')
    if (parts.length === 1 && scope.ctes.includes(name)) return
    if (!Object.hasOwn(VIEWS, name)) throw unknownView(name)
    scope.views.add(name)
  } else if (source.type === 'TABLE_FUNCTION') {
    const name = foldCase(isObject(source.function) ? source.function.function_name : '')
    if (TABLE_FUNCTIONS.includes(name)) return
    throw new SqlError(
      `the table function \`${name}\` is not allowed`,
      `Read from the views (${Object.keys(VIEWS).join(', ')}) or from ${TABLE_FUNCTIONS.join(', ')}.`,
    )
  } else if (source.type === 'SHOW_REF' ? !source.query : !HARMLESS_SOURCES.includes(String(source.type))) {
    throw new SqlError(
      'only the documented views can be read',
      `They are ${Object.keys(VIEWS).join(', ')}. DESCRIBE turns lists the columns of one.`,
    )
  }
}
