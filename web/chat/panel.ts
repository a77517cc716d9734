import { useSyncExternalStore } from 'react'

/** An unsaved change, with the text that it began from. */
export interface Edit {
  typed: string
  began: string
}

/** Each tab has its own, which outlives a reload and the panel's closing. */
export interface Panel {
  isOpen: boolean
  view: 'chat' | 'history' | 'memory'
  /** Null for a chat that has not begun. */
  chatId: string | null
  /** The question that is being typed. */
  typed: string
  /** A question from the palette, which the panel sends once it has loaded. */
  toAsk: string | null
  /** Set by what the person does, so that a reload takes no focus from the page. */
  wantsFocus: boolean
  /** The page whose chip was removed. */
  leftOut: string | null
  edits: { text?: Edit | undefined; instructions?: Edit | undefined }
}

const KEY = 'tracehound.chat'
const CLOSED: Panel = {
  isOpen: false,
  view: 'chat',
  chatId: null,
  typed: '',
  toAsk: null,
  wantsFocus: false,
  leftOut: null,
  edits: {},
}

let panel = restore()
let opener: Element | null = null
const listeners = new Set<() => void>()

function restore(): Panel {
  try {
    return { ...CLOSED, ...JSON.parse(sessionStorage.getItem(KEY) ?? '{}'), toAsk: null, wantsFocus: false }
  } catch {
    return CLOSED
  }
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export function usePanel<Part>(select: (panel: Panel) => Part): Part {
  return useSyncExternalStore(subscribe, () => select(panel))
}

export function readPanel(): Panel {
  return panel
}

export function changePanel(change: Partial<Panel>): void {
  panel = { ...panel, ...change }
  try {
    sessionStorage.setItem(KEY, JSON.stringify(panel))
  } catch {
    // Storage is full or switched off. The state then lasts as long as the page.
  }
  for (const listener of listeners) listener()
}

export function showChat(chatId: string | null): void {
  if (!panel.isOpen) opener = document.activeElement
  changePanel({ isOpen: true, view: 'chat', chatId, wantsFocus: true })
}

export function closePanel(): void {
  const hadFocus = document.activeElement?.closest('.chat-panel')
  changePanel({ isOpen: false })
  if (!hadFocus) return
  const target = opener?.isConnected && opener !== document.body ? opener : document.querySelector('main')
  // On a phone, the page is hidden until the panel has gone.
  requestAnimationFrame(() => (target as HTMLElement | null)?.focus({ preventScroll: true }))
}

export function togglePanel(): void {
  if (panel.isOpen) closePanel()
  else showChat(panel.chatId)
}

export function askInPanel(question: string): void {
  showChat(null)
  changePanel({ toAsk: question })
}
