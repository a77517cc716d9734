import { useEffect, useEffectEvent, useSyncExternalStore } from 'react'
import { useHotkeys } from 'react-hotkeys-hook'

/** Something that the page at hand can do. It is in the palette and the list of keys for as long as it is mounted. */
export interface Command {
  label: string
  /** In react-hotkeys-hook's notation, such as `j`, `shift+n`, `mod+enter` or `g>i`. */
  keys?: string | undefined
  enabled?: boolean | undefined
  run(): void
}

let mounted: Command[] = []
const listeners = new Set<() => void>()

function publish(commands: Command[]): void {
  mounted = commands
  for (const listener of listeners) listener()
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export function useCommand({ label, keys, enabled = true, run }: Command): void {
  const runLatest = useEffectEvent(run)
  useHotkeys(keys ?? [], () => run(), { enabled: enabled && Boolean(keys), preventDefault: true })
  useEffect(() => {
    if (!enabled) return
    const command = { label, keys, run: () => runLatest() }
    publish([...mounted, command])
    return () => publish(mounted.filter((other) => other !== command))
  }, [label, keys, enabled])
}

export function useMountedCommands(): Command[] {
  return useSyncExternalStore(subscribe, () => mounted)
}
