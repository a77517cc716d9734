import { type ChangeEvent, type CompositionEvent, useEffect, useEffectEvent, useState } from 'react'

const PAUSE_MS = 300

/** Runs once `value` has stayed the same for a moment, unless it is held. */
function useAfterPause(value: string, isHeld: boolean, run: (value: string) => void): void {
  const runLatest = useEffectEvent(run)
  useEffect(() => {
    if (isHeld) return
    const timer = setTimeout(() => runLatest(value), PAUSE_MS)
    return () => clearTimeout(timer)
  }, [value, isHeld])
}

/** A text as it was when the typing last paused. */
export function useSettled(text: string): string {
  const [settled, setSettled] = useState(text)
  useAfterPause(text, text === settled, setSettled)
  return settled
}

export interface TypingProps {
  value: string
  onChange(event: ChangeEvent<HTMLInputElement>): void
  onCompositionStart(): void
  onCompositionEnd(event: CompositionEvent<HTMLInputElement>): void
  onBlur(): void
}

/**
 * The props of an input for a value that is kept elsewhere, as in the URL. `onSettled` gets the trimmed text after a
 * pause or when the input is left, and never in the middle of composing a character.
 */
export function useTyping(value: string, onSettled: (text: string) => void): TypingProps {
  const [typed, setTyped] = useState(value)
  const [isComposing, setIsComposing] = useState(false)
  const [seen, setSeen] = useState(value)
  const [sent, setSent] = useState(value)
  if (value !== seen) {
    setSeen(value)
    setSent(value)
    // What was sent comes back a moment later, and must not undo what has been typed since.
    if (value !== sent) setTyped(value)
  }

  function settle(): void {
    if (typed.trim() === sent.trim()) return
    setSent(typed.trim())
    onSettled(typed.trim())
  }

  useAfterPause(typed, isComposing, settle)
  return {
    value: typed,
    onChange: (event) => setTyped(event.target.value),
    onCompositionStart: () => setIsComposing(true),
    onCompositionEnd(event) {
      setIsComposing(false)
      setTyped(event.currentTarget.value)
    },
    onBlur: settle,
  }
}
