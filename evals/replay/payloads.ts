import { decodeJson, type Json } from '../../store/json.ts'

/** Arguments or a result as a step holds them. */
export function asJson(text: string): Json {
  const value = decodeJson(text)
  return typeof value === 'object' ? value : text
}

export function argumentsOf(text: string | null): Json {
  return text?.trim() ? asJson(text) : {}
}

/** And as a model is shown them. */
export function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value)
}
