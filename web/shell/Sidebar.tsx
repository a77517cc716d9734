import './sidebar.css'
import { Link, useRouter } from '@tanstack/react-router'
import { Keyboard, Menu, Search, Sparkles, X } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { SignOut } from '../access/SignOut.tsx'
import { togglePanel, usePanel } from '../chat/panel.ts'
import { SETTLED_MS, useApi } from '../data/hooks.ts'
import { useDrafts } from '../data/investigator.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { formatCount } from '../ui/format.ts'
import { Kbd } from '../ui/Kbd.tsx'
import { ProjectPicker } from './ProjectPicker.tsx'
import { SectionLink } from './SectionLink.tsx'
import { SECTIONS, SETUP } from './sections.ts'
import { setTheme, THEMES, useTheme } from './theme.ts'

/** One markup for the sidebar, the icon rail, and the phone's top bar with its menu. */
export function Sidebar({ onPalette, onKeys }: { onPalette(): void; onKeys(): void }): ReactNode {
  const { project } = usePageSearch()
  const router = useRouter()
  const [menuOpen, setMenuOpen] = useState(false)
  useEffect(() => router.subscribe('onBeforeLoad', () => setMenuOpen(false)), [router])
  useCommand({ label: 'Close the menu', keys: 'escape', enabled: menuOpen, run: () => setMenuOpen(false) })
  return (
    <header className="sidebar">
      <Link to="/" search={{ project }} activeOptions={{ exact: true }} className="brand" aria-label="Tracehound">
        <img src="/favicon.svg" alt="" width="20" height="20" />
        <span>Tracehound</span>
      </Link>
      <ProjectPicker />
      <button type="button" className="side-item side-palette" onClick={onPalette}>
        <Search size={16} />
        <span className="side-label">Jump to…</span>
        <Kbd keys="mod+k" />
      </button>
      <AssistantButton />
      <button
        type="button"
        className="side-item side-toggle"
        aria-label="Menu"
        aria-expanded={menuOpen}
        onClick={() => setMenuOpen(!menuOpen)}
      >
        {menuOpen ? <X size={16} /> : <Menu size={16} />}
      </button>
      <div className="side-menu" data-open={menuOpen}>
        <nav aria-label="Main">
          {SECTIONS.map((section) => (
            <SectionLink key={section.to} section={section}>
              {section.to === '/issues' && <OpenIssues project={project} />}
              {section.to === '/investigator' && <PendingDrafts project={project} />}
            </SectionLink>
          ))}
        </nav>
        <div>
          <SectionLink section={SETUP} />
          <ThemeButton />
          <button type="button" className="side-item side-keys" onClick={onKeys}>
            <Keyboard size={16} />
            <span className="side-label">Shortcuts</span>
            <Kbd keys="?" />
          </button>
          <SignOut />
        </div>
      </div>
    </header>
  )
}

function AssistantButton(): ReactNode {
  const isOpen = usePanel((panel) => panel.isOpen)
  return (
    <button type="button" className="side-item side-assistant" aria-expanded={isOpen} onClick={togglePanel}>
      <Sparkles size={16} />
      <span className="side-label">Assistant</span>
      <Kbd keys="mod+j" />
    </button>
  )
}

function OpenIssues({ project }: { project: string | undefined }): ReactNode {
  const counts = useApi('GET /api/issues', { query: { project, limit: 0 } }, { refetchInterval: SETTLED_MS }).data
    ?.counts
  return <Count count={counts ? counts.open + counts.regressed : 0} of="open" />
}

function PendingDrafts({ project }: { project: string | undefined }): ReactNode {
  return <Count count={useDrafts(project, SETTLED_MS).data?.drafts.length ?? 0} of="drafted" />
}

function Count({ count, of }: { count: number; of: string }): ReactNode {
  if (count === 0) return null
  return (
    <span className="side-count">
      {count > 999 ? '999+' : formatCount(count)}
      <span className="visually-hidden"> {of}</span>
    </span>
  )
}

function ThemeButton(): ReactNode {
  const theme = useTheme()
  const next = THEMES[THEMES.indexOf(theme) + 1] ?? THEMES[0]
  return (
    <button type="button" className="side-item" onClick={() => setTheme(next)}>
      <theme.icon size={16} />
      <span className="side-label">{theme.label} theme</span>
    </button>
  )
}
