import { useEffectEvent, useLayoutEffect, useSyncExternalStore } from 'react'
import { useIsAdmin } from '../access/me.tsx'
import { createDispatcher } from './dispatch.ts'

/** Something that the page at hand can do. It is in the palette and the list of keys for as long as it is mounted. */
export interface Command {
  label: string
  /** Such as `j`, `?`, `shift+n`, `mod+enter`, `g>i` or `j, down`. Only `mod+` works in a field or a dialog. */
  keys?: string | undefined
  enabled?: boolean | undefined
  /** It belongs to the app and not to the page, whose own commands have the first claim on a key. */
  general?: boolean | undefined
  forAdmins?: boolean | undefined
  run(): void
}

let mounted: Command[] = []
let offered: Command[] = []
const listeners = new Set<() => void>()

function publish(commands: Command[]): void {
  mounted = commands
  const ranked = commands.toSorted((a, b) => Number(a.general) - Number(b.general))
  const nameOf = ({ keys, label }: Command): string => keys ?? label
  offered = ranked.filter((command) => ranked.find((other) => nameOf(other) === nameOf(command)) === command)
  for (const listener of listeners) listener()
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

window.addEventListener(
  'keydown',
  createDispatcher(() => offered),
)

export function useCommand({ label, keys, enabled: wanted = true, general = false, forAdmins, run }: Command): void {
  const enabled = (useIsAdmin() || !forAdmins) && wanted
  const runLatest = useEffectEvent(run)
  // Before the page is painted, so that a key works as soon as what it acts on can be seen.
  useLayoutEffect(() => {
    if (!enabled) return
    const command = { label, keys, general, run: () => runLatest() }
    publish([...mounted, command])
    return () => publish(mounted.filter((other) => other !== command))
  }, [label, keys, enabled, general])
}

/** Of several commands with the same keys, it gives the one that they run. */
export function useMountedCommands(): Command[] {
  return useSyncExternalStore(subscribe, () => offered)
}
