import './controls.css'
import type { ComponentProps, ReactNode } from 'react'

export function Button(props: Omit<ComponentProps<'button'>, 'className'>): ReactNode {
  return <button type="button" className="button" {...props} />
}
