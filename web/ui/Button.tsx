import './controls.css'
import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { useIsAdmin } from '../access/me.tsx'

type ButtonProps = Omit<ComponentProps<'button'>, 'className'> & {
  variant?: 'primary' | 'danger' | 'quiet'
  /** A viewer is not shown it. */
  forAdmins?: boolean
}

export function Button({ variant, forAdmins, ...rest }: ButtonProps): ReactNode {
  if (!useIsAdmin() && forAdmins) return null
  return <button type="button" className="button" data-variant={variant} {...rest} />
}

type IconButtonProps = Omit<ComponentProps<'button'>, 'className' | 'children'> & { icon: LucideIcon; label: string }

export function IconButton({ icon: Icon, label, ...rest }: IconButtonProps): ReactNode {
  return (
    <button type="button" className="button" data-variant="icon" aria-label={label} title={label} {...rest}>
      <Icon size={14} />
    </button>
  )
}
