import { useMemo, useState } from 'react'

/** State that this browser keeps. What is there may be from another version, so `isValid` checks it. Null removes it. */
export function useStored<Value>(
  name: string,
  isValid: (value: Value) => boolean,
): [Value | null, (value: Value | null) => void] {
  const key = `tracehound.${name}`
  const found = useMemo(() => read(key, isValid), [key, isValid])
  const [written, setWritten] = useState<Record<string, Value | null>>({})

  function store(value: Value | null): void {
    setWritten((all) => ({ ...all, [key]: value }))
    try {
      if (value === null) localStorage.removeItem(key)
      else localStorage.setItem(key, JSON.stringify(value))
    } catch {
      // Storage is full or switched off. The value then lasts as long as the page.
    }
  }
  return [written[key] === undefined ? found : written[key], store]
}

function read<Value>(key: string, isValid: (value: Value) => boolean): Value | null {
  try {
    const stored = JSON.parse(localStorage.getItem(key) ?? 'null')
    return stored !== null && isValid(stored) ? stored : null
  } catch {
    return null
  }
}
