import { type OutputUnit, type Schema, Validator } from '@cfworker/json-schema'
import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { decodeJson, isObject, type Json } from '../../store/json.ts'
import type { AskedCall } from '../../store/turn.ts'
import { defineRule, type Rule } from '../rule.ts'
import { wasteOfToolCalls } from '../waste.ts'

export const invalidArguments: Rule = defineRule({
  id: 'invalid-arguments',
  summary: "The model calls a tool with arguments that break the tool's schema.",
  advice:
    "Describe the argument that goes wrong, with an example. Switch on the provider's strict mode for tools, if it has one.",
  severity: 'medium',
  needs: ['tool-definitions', 'arguments'],
  options: {},

  *check(turn) {
    // Without the model's request, a span's text may be only a framework's rendering of the arguments.
    const asked = turn.toolCalls.filter(
      (call) => call.requestedBy !== null || isObject(decodeJson(call.arguments ?? '')),
    )
    const breaches = [...groupBy([...asked, ...turn.unrunCalls], (call) => call.tool)].flatMap(([tool, calls]) => {
      const schemas = turn.offeredTools.get(tool) ?? []
      const validators = schemas.map(validatorOf)
      return calls.flatMap((call) => {
        const found = validators.map((validate) => validate(call))
        return found[0] && found.every(Boolean) ? [{ call, ...found[0] }] : []
      })
    })

    for (const same of groupBy(breaches, ({ call, kind }) => `${call.tool}\n${kind}`).values()) {
      const [{ call, kind, detail }] = same
      const calls = same.map((breach) => breach.call)
      const breaching = new Set(calls)
      yield {
        agent: call.agent,
        tool: call.tool,
        groupBy: [call.tool, kind],
        title: `${excerpt(call.tool)} is called with ${excerpt(kind)}`,
        message: `${excerpt(call.tool)}(${excerpt(call.arguments ?? '', 70)}) breaks its schema: ${excerpt(detail, 160)}`,
        severity: calls.every(({ failed }) => failed === false) ? 'low' : 'medium',
        calls,
        waste: wasteOfToolCalls(
          turn,
          turn.toolCalls.filter((one) => one.failed && breaching.has(one)),
        ),
      }
    }
  },
})

type Breach = { kind: string; detail: string }

/** These only say that a part further in is wrong. */
const CONTAINERS = ['properties', 'items', 'prefixItems', '$ref', 'allOf', 'false']

function validatorOf(schema: Json): (call: AskedCall) => Breach | undefined {
  let validator: Validator | undefined
  return ({ arguments: text, failed }) => {
    if (!text?.trim() || !isObject(schema) || !schema.properties) return undefined
    const value = decodeJson(text)
    if (value === undefined)
      return failed === false ? undefined : { kind: 'arguments that are not JSON', detail: 'they are not valid JSON' }
    try {
      validator ??= new Validator(JSON.parse(JSON.stringify(schema, withoutPatterns)) as Schema, '2019-09', false)
      const errors = validator.validate(value).errors.filter((error) => counts(error, value, failed))
      return errors[0] && toBreach(errors[0])
    } catch {
      // A schema that cannot be used proves nothing against the call.
      return undefined
    }
  }
}

/** A regular expression from a trace could run for ever, and formats are only advice. */
function withoutPatterns(key: string, value: Json): Json | undefined {
  if (key === 'patternProperties' || ((key === 'pattern' || key === 'format') && typeof value === 'string'))
    return undefined
  // Gemini writes its types in capitals.
  return key === 'type' && typeof value === 'string' ? value.toLowerCase() : value
}

function counts({ keyword, instanceLocation }: OutputUnit, args: Json, failed: boolean | null): boolean {
  if (CONTAINERS.includes(keyword)) return false
  const value = pathOf(instanceLocation).reduce<Json | undefined>(
    (at, key) => (at as Record<string, Json> | undefined)?.[key],
    args,
  )
  // The validator also calls a property unknown when it is known and wrong. Frameworks add their own to a call's span.
  if (keyword === 'additionalProperties') return failed !== false
  // Null is how many models leave out an optional argument.
  if (value === null && failed === false) return false
  // Integers past 2^53 are kept as text.
  return !(keyword === 'type' && typeof value === 'string' && /^-?\d{16,}$/.test(value))
}

function pathOf(pointer: string): string[] {
  return pointer.split('/').slice(1).map(decodeURIComponent)
}

function toBreach({ keyword, instanceLocation, error }: OutputUnit): Breach {
  const path = pathOf(instanceLocation).filter((key) => !/^\d+$/.test(key))
  const [, named = ''] = /"([^"]*)"/.exec(error) ?? []
  if (keyword === 'required') return { kind: `no "${[...path, named].join('.')}"`, detail: `"${named}" is required` }
  if (keyword === 'additionalProperties')
    return { kind: 'an argument that it does not have', detail: `there is no "${named}"` }
  return { kind: path.length > 0 ? `a bad "${path.join('.')}"` : 'arguments of the wrong shape', detail: error }
}
