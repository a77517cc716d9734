import { isUtf8 } from 'node:buffer'

const BY_BOM: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' }

/** Of a file that a person saved. Windows PowerShell's `>` writes UTF-16. */
export function encodingOf(bytes: Uint8Array): string {
  return BY_BOM[Buffer.from(bytes.subarray(0, 2)).toString('hex')] ?? 'utf-8'
}

/** Without its byte order mark, and with line feeds alone. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, '\n')
}

/** Whether `decodeText` has to put U+FFFD in the place of some bytes. */
export function isGarbled(bytes: Uint8Array): boolean {
  return encodingOf(bytes) === 'utf-8' && !isUtf8(bytes)
}
