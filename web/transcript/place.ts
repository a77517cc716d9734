import { useState } from 'react'

/** Where the reader is in a transcript. It is not part of a link, but a reload or Back returns to it. */
export interface Place {
  /** The keys of the open folds. */
  opened: string[]
  /** The key of the top row, and the address at which that was so. */
  top?: { key: string; href: string }
}

const KEY = 'tracehound.place'

type Kept = Place & { path: string }

function recall(): Place {
  try {
    const kept: Kept = JSON.parse(sessionStorage.getItem(KEY) ?? '')
    return kept.path === location.pathname
      ? { opened: kept.opened, top: kept.top?.href === location.href ? kept.top : undefined }
      : { opened: [] }
  } catch {
    return { opened: [] }
  }
}

/** The place that was left, and a way to keep the present one. */
export function usePlace(): [Place, (opened: Set<string>, topKey: string | undefined) => void] {
  const [left] = useState(recall)
  return [left, keep]
}

function keep(opened: Set<string>, key: string | undefined): void {
  const kept: Kept = {
    path: location.pathname,
    opened: [...opened],
    top: key ? { key, href: location.href } : undefined,
  }
  try {
    sessionStorage.setItem(KEY, JSON.stringify(kept))
  } catch {
    // Storage is switched off, and a reload starts at the top.
  }
}
