import './shell.css'
import { Link, Outlet, useLocation } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { usePageSearch } from '../search.ts'
import { ProjectPicker } from './ProjectPicker.tsx'
import { SECTIONS, sectionOf } from './sections.ts'

export function Shell(): ReactNode {
  const { project } = usePageSearch()
  const current = sectionOf(useLocation().pathname)
  return (
    <>
      <header className="top-bar">
        <Link to="/" search={{ project }} className="brand" aria-label="Tracehound">
          <img src="/favicon.svg" alt="" width="20" height="20" />
          <span>Tracehound</span>
        </Link>
        <nav aria-label="Main">
          {SECTIONS.map((section) => (
            <Link key={section.to} to={section.to} search={{ project }} data-current={section === current}>
              {section.label}
            </Link>
          ))}
        </nav>
        <ProjectPicker home={(current ?? SECTIONS[0]).to} />
      </header>
      <main>
        <Outlet />
      </main>
    </>
  )
}
