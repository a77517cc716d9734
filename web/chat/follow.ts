import { type RefObject, useLayoutEffect, useRef, useState } from 'react'

const NEAR_PX = 32

export interface Following {
  scroller: RefObject<HTMLDivElement | null>
  isAway: boolean
  toBottom(): void
}

/** Keeps a scroller at its bottom while its one child grows, until the reader scrolls up or opens something in it. */
export function useFollow(isWanted: boolean): Following {
  const scroller = useRef<HTMLDivElement>(null)
  const follows = useRef(true)
  const [isAway, setAway] = useState(false)

  useLayoutEffect(() => {
    const box = scroller.current
    if (!box?.firstElementChild || !isWanted) return
    let top = box.scrollTop
    const isAtBottom = (): boolean => box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_PX
    const look = (): void => {
      // Only a move upwards lets go: the content may have grown again since the last move down.
      follows.current = isAtBottom() || (follows.current && box.scrollTop >= top)
      top = box.scrollTop
      setAway(!follows.current)
    }
    const observer = new ResizeObserver(() => {
      if (follows.current) box.scrollTop = box.scrollHeight
      look()
    })
    observer.observe(box)
    observer.observe(box.firstElementChild)
    const letGo = ({ target }: Event): void => {
      if (target instanceof Element && target.closest('[aria-expanded="false"]')) follows.current = false
    }
    box.addEventListener('scroll', look)
    box.addEventListener('click', letGo)
    return () => {
      observer.disconnect()
      box.removeEventListener('scroll', look)
      box.removeEventListener('click', letGo)
    }
  }, [isWanted])

  function toBottom(): void {
    follows.current = true
    setAway(false)
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight })
  }
  return { scroller, isAway, toBottom }
}
