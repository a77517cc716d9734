import './page.css'
import type { ReactNode } from 'react'

interface PageProps {
  /** For the browser's tab. */
  title: string
  /** For text that is read, which wants shorter lines than a table does. */
  narrow?: boolean
  children: ReactNode
}

export function Page({ title, narrow = false, children }: PageProps): ReactNode {
  return (
    <div className="page-frame">
      <title>{`${title} · Tracehound`}</title>
      <div className={narrow ? 'page page-narrow' : 'page'}>{children}</div>
    </div>
  )
}

interface PageHeaderProps {
  title: string
  /** The way here, as links. */
  trail?: ReactNode
  actions?: ReactNode
  children?: ReactNode
}

export function PageHeader({ title, trail, actions, children }: PageHeaderProps): ReactNode {
  return (
    <header className="page-header">
      <div>
        {trail && (
          <nav className="trail" aria-label="Breadcrumb">
            {trail}
          </nav>
        )}
        <h1>
          <bdi>{title}</bdi>
        </h1>
        {children}
      </div>
      {actions}
    </header>
  )
}
