import type { ReactNode } from 'react'
import { useSchema } from '../data/sql-schema.ts'
import { Fold } from '../ui/Fold.tsx'
import { Loaded } from '../ui/states.tsx'

export function SchemaBrowser({ onPick }: { onPick(name: string): void }): ReactNode {
  return (
    <Loaded query={useSchema()}>
      {({ views }) => (
        <ul className="sql-schema">
          {views.map(({ name, description, columns }) => (
            <li key={name}>
              <Fold
                summary={
                  <span className="sql-view">
                    <code>{name}</code> <span className="sql-type">{description}</span>
                  </span>
                }
              >
                <ul className="sql-columns" aria-label={`Columns of ${name}`}>
                  {columns.map((column) => (
                    <li key={column.name}>
                      <button
                        type="button"
                        className="sql-pick"
                        title="Insert at the cursor"
                        onClick={() => onPick(column.name)}
                      >
                        <code>{column.name}</code> <span className="sql-type">{column.type.toLowerCase()}</span>
                      </button>
                      {column.description && <Description text={column.description} />}
                    </li>
                  ))}
                </ul>
              </Fold>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  )
}

/** What stands between backticks is code. */
function Description({ text }: { text: string }): ReactNode {
  const parts = [...text.split('`').entries()]
  return (
    <p className="sql-description">
      {parts.map(([place, part]) => (place % 2 === 0 ? part : <code key={place}>{part}</code>))}
    </p>
  )
}
