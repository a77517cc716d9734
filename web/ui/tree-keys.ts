export interface TreeRow {
  level: number
  /** Undefined for a leaf. */
  isOpen: boolean | undefined
}

export type TreeMove = { to: number } | { toggle: number }

const PAGE = 15

/** What a key does in a flattened tree, by the ARIA pattern. `at` is -1 while no row is current. */
export function moveInTree(
  key: string,
  at: number,
  count: number,
  rowAt: (index: number) => TreeRow,
): TreeMove | undefined {
  const to = (index: number): TreeMove => ({ to: Math.min(count - 1, Math.max(0, index)) })
  const steps: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: PAGE,
    PageUp: -PAGE,
    Home: -count,
    End: count,
  }
  if (key in steps) return to(at + (steps[key] ?? 0))
  if (!['ArrowRight', 'ArrowLeft', 'Enter'].includes(key)) return undefined
  if (at < 0) return to(0)
  const { level, isOpen } = rowAt(at)
  if (key === 'Enter') return isOpen === undefined ? to(at) : { toggle: at }
  if (key === 'ArrowRight') return isOpen === false ? { toggle: at } : to(at + Number(isOpen ?? false))
  if (isOpen) return { toggle: at }
  let parent = at
  while (parent >= 0 && rowAt(parent).level >= level) parent--
  return to(parent < 0 ? at : parent)
}
