// A stroke is one press of a key, written as `j`, `?`, `shift+n` or `mod+enter`.

export const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent)

const MODIFIERS = ['mod', 'alt', 'shift'] as const
const SHORT_NAMES: Record<string, string> = { ' ': 'space', esc: 'escape' }
const BY_POSITION: Record<string, string> = { BracketLeft: '[', BracketRight: ']' }

function nameOf(key: string): string {
  const name = key.toLowerCase().replace(/^arrow/, '')
  return SHORT_NAMES[name] ?? name
}

/** `j, down` has two bindings of one stroke each. `g>i` has one binding of two strokes. */
export function bindingsOf(keys: string | undefined): string[][] {
  return (keys?.split(/(?<=.),\s*/) ?? []).map((binding) => binding.split(/(?<=.)>/).map(normalise))
}

export function partsOf(stroke: string): string[] {
  return stroke.split(/\+(?=.)/)
}

function normalise(stroke: string): string {
  const parts = partsOf(stroke)
  return [...MODIFIERS.filter((modifier) => parts.includes(modifier)), nameOf(parts.at(-1) ?? '')].join('+')
}

/** Goes by the character that was typed, so that it holds on any layout. Null for what no command may take. */
export function strokeOf(event: KeyboardEvent): string | null {
  // A browser's autofill sends key events that have no key.
  if (!event.key || event.isComposing || /^(Shift|Control|Alt|AltGraph|Meta|CapsLock)$/.test(event.key)) return null
  const key = nameOf(latinKeyOf(event))
  // Which modifiers it takes to type a symbol is the layout's business. Windows reports AltGr as Ctrl with Alt.
  const isSymbol = /^[^a-z]$/.test(key)
  const isAltGraph = isSymbol && (event.getModifierState('AltGraph') || (event.ctrlKey && event.altKey))
  const [mod, foreign] = IS_APPLE ? [event.metaKey, event.ctrlKey] : [event.ctrlKey, event.metaKey]
  if (foreign) return null
  const held = {
    mod: mod && !isAltGraph,
    alt: event.altKey && !isAltGraph && !(isSymbol && IS_APPLE),
    shift: event.shiftKey && !isSymbol,
  }
  return [...MODIFIERS.filter((modifier) => held[modifier]), key].join('+')
}

/** A layout for another script has no `j`, so there the key in its place stands for it. */
function latinKeyOf({ key, code }: KeyboardEvent): string {
  if (!/^(?!\p{Script=Latin})[\p{L}\p{M}]$/u.test(key)) return key
  return /^Key(.)$/.exec(code)?.[1] ?? BY_POSITION[code] ?? key
}
