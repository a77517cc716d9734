import { Monitor, Moon, Sun } from 'lucide-react'
import { useSyncExternalStore } from 'react'

export const THEMES = [
  { value: 'system', label: 'System', icon: Monitor },
  { value: 'light', label: 'Light', icon: Sun },
  { value: 'dark', label: 'Dark', icon: Moon },
] as const

export type Theme = (typeof THEMES)[number]

/** public/theme.js reads it when the page loads. */
const STORAGE_KEY = 'tracehound-theme'
const root = document.documentElement

window.addEventListener('storage', ({ key, newValue }) => {
  if (key === STORAGE_KEY) root.dataset.theme = newValue ?? 'system'
})

export function setTheme({ value }: Theme): void {
  root.dataset.theme = value
  try {
    localStorage.setItem(STORAGE_KEY, value)
  } catch {
    // With storage blocked, it holds until the page is loaded again.
  }
}

function subscribe(listener: () => void): () => void {
  const observer = new MutationObserver(listener)
  observer.observe(root, { attributeFilter: ['data-theme'] })
  return () => observer.disconnect()
}

export function useTheme(): Theme {
  return useSyncExternalStore(subscribe, () => THEMES.find(({ value }) => value === root.dataset.theme) ?? THEMES[0])
}
