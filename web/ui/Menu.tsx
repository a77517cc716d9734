import './popover.css'
import { Command } from 'cmdk'
import { Check } from 'lucide-react'
import type { ReactNode } from 'react'

export interface MenuItem {
  key: string
  label: string
  icon?: ReactNode
  /** At the end of its line, such as a count. */
  detail?: string | undefined
  checked?: boolean
  run(): void
}

interface MenuProps {
  /** Names the box to type in, and stands in it. */
  prompt: string
  typed: string
  onType(text: string): void
  /** Those that fit what was typed. */
  items: MenuItem[]
  /** Under the items: why there are none, or what else can be typed. */
  note?: ReactNode
}

/** A list to choose from by typing, arrows and Enter. */
export function Menu({ prompt, typed, onType, items, note }: MenuProps): ReactNode {
  return (
    <Command className="menu" label={prompt} shouldFilter={false} vimBindings={false} loop>
      <Command.Input autoFocus placeholder={prompt} value={typed} onValueChange={onType} />
      <Command.List label={prompt} hidden={items.length === 0}>
        {items.map(({ key, label, icon, detail, checked, run }) => (
          <Command.Item key={key} value={JSON.stringify(key)} onSelect={run} aria-checked={checked} title={label}>
            {icon}
            <bdi className="truncate">{label}</bdi>
            {checked && <Check size={14} />}
            {detail && <span className="menu-detail">{detail}</span>}
          </Command.Item>
        ))}
      </Command.List>
      {note && <p role="status">{note}</p>}
    </Command>
  )
}

export function itemsWith(typed: string, items: MenuItem[]): MenuItem[] {
  return items.filter(({ label }) => label.toLowerCase().includes(typed.trim().toLowerCase()))
}
