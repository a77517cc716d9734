import type { ReactNode } from 'react'
import { Button } from './Button.tsx'

/** A few fields in a popover, which take effect together. */
export function ApplyForm({ onApply, children }: { onApply(fields: FormData): void; children: ReactNode }): ReactNode {
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault()
        onApply(new FormData(event.currentTarget))
      }}
    >
      {children}
      <div className="actions">
        <Button type="submit" variant="primary">
          Apply
        </Button>
      </div>
    </form>
  )
}
