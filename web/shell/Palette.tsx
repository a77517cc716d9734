import './palette.css'
import { Command } from 'cmdk'
import { Search } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { flushSync } from 'react-dom'
import { Dialog } from '../ui/Dialog.tsx'
import { Kbd } from '../ui/Kbd.tsx'
import { type Choice, useChoices } from './choices.ts'

export function Palette({ onClose }: { onClose(): void }): ReactNode {
  const [typed, setTyped] = useState('')
  const [moved, setMoved] = useState('')
  const groups = useChoices(typed)
  const values = groups.flatMap(([heading, choices]) => choices.map((choice) => valueIn(heading, choice)))
  const choose = ({ run }: Choice): void => {
    // Closed first, since a command may move the focus into the page.
    flushSync(onClose)
    run()
  }
  return (
    <Dialog title="Command palette" className="palette" bare onClose={onClose}>
      <Command
        label="Command, name or id"
        shouldFilter={false}
        vimBindings={false}
        loop
        value={values.includes(moved) ? moved : values[0]}
        onValueChange={(value) => setMoved(value === values[0] ? '' : value)}
      >
        <div className="palette-field">
          <Search size={16} />
          <Command.Input value={typed} onValueChange={setTyped} placeholder="Type a command, a name or an id…" />
        </div>
        <Command.List label="Choices">
          {groups.map(([heading, choices]) => (
            <Command.Group key={heading} heading={heading}>
              {choices.map((choice) => (
                <Command.Item
                  key={valueIn(heading, choice)}
                  value={valueIn(heading, choice)}
                  onSelect={() => choose(choice)}
                >
                  <choice.icon size={14} />
                  <bdi className="truncate">{choice.label}</bdi>
                  {choice.note && <span className="palette-note truncate">{choice.note}</span>}
                  {choice.keys && <Kbd keys={choice.keys} />}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  )
}

/** Quoted, because cmdk trims values. */
function valueIn(heading: string, { id, label }: Choice): string {
  return JSON.stringify([heading, id ?? label])
}
