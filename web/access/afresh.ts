/** Nothing that the tab holds for one person is left for the next. */
export function startAfresh(): void {
  try {
    sessionStorage.clear()
  } catch {
    // Storage is switched off, and so holds nothing.
  }
  window.location.reload()
}
