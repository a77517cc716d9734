import './controls.css'
import type { ComponentProps, ReactNode } from 'react'

type ButtonProps = Omit<ComponentProps<'button'>, 'className'> & { variant?: 'primary' | 'danger' }

export function Button({ variant, ...rest }: ButtonProps): ReactNode {
  return <button type="button" className="button" data-variant={variant} {...rest} />
}
