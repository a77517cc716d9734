import type { ReactNode } from 'react'
import { useMountedCommands } from '../keys/commands.ts'
import { Dialog } from '../ui/Dialog.tsx'
import { Kbd } from '../ui/Kbd.tsx'

export function KeyList({ onClose }: { onClose(): void }): ReactNode {
  const commands = useMountedCommands()
  const groups = {
    'On this page': commands.filter(({ general }) => !general),
    General: commands.filter(({ general }) => general),
  }
  return (
    <Dialog title="Shortcuts" onClose={onClose}>
      {Object.entries(groups)
        .filter(([, group]) => group.some(({ keys }) => keys))
        .map(([heading, group]) => (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a long list has to scroll by keyboard
          <section key={heading} className="key-list" aria-label={heading} tabIndex={0}>
            <h3>{heading}</h3>
            <dl>
              {group.map(
                ({ label, keys }) =>
                  keys && (
                    <div key={keys}>
                      <dt>{label}</dt>
                      <dd>
                        <Kbd keys={keys} />
                      </dd>
                    </div>
                  ),
              )}
            </dl>
          </section>
        ))}
    </Dialog>
  )
}
