import './kbd.css'
import { Fragment, type ReactNode } from 'react'
import { bindingsOf, IS_APPLE, partsOf } from '../keys/strokes.ts'

const CAPS: Record<string, string> = {
  mod: IS_APPLE ? '⌘' : 'Ctrl',
  alt: IS_APPLE ? '⌥' : 'Alt',
  escape: 'Esc',
  up: '↑',
  down: '↓',
  left: '←',
  right: '→',
}

/** Shows keys, given as `useCommand` takes them. */
export function Kbd({ keys }: { keys: string }): ReactNode {
  const bindings = bindingsOf(keys).map((strokes) => strokes.map(partsOf))
  return <span className="keys">{joined(bindings, 'or', (strokes) => joined(strokes, 'then', capsOf))}</span>
}

function capsOf(parts: string[]): ReactNode {
  return parts.map((part) => <kbd key={part}>{CAPS[part] ?? part}</kbd>)
}

function joined<Item>(items: Item[], word: string, render: (item: Item) => ReactNode): ReactNode {
  return items.map((item, index) => (
    <Fragment key={String(items.slice(0, index + 1))}>
      {index > 0 && <span>{word}</span>}
      {render(item)}
    </Fragment>
  ))
}
