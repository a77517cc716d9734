import { decodeJson, type Json } from '../../store/json.ts'

const TOKEN = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|\b(?:True|False|None)\b/gs
const WORDS: Record<string, string> = { True: 'true', False: 'false', None: 'null' }
const ESCAPES: Record<string, string> = { "\\'": "'", '"': '\\"', '\\x': '\\u00' }

/** The dict or list that Python's `str()` printed as this text. Undefined if it holds anything that JSON cannot. */
export function decodePython(text: string): Json | undefined {
  const toJson = (token: string, double?: string, single?: string): string =>
    WORDS[token] ?? `"${(double ?? single ?? '').replace(/\\.|"/gs, (escaped) => ESCAPES[escaped] ?? escaped)}"`
  return /^[[{]/.test(text) ? decodeJson(text.replace(TOKEN, toJson)) : undefined
}
