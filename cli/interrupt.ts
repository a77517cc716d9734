/** How long a server gets to confirm a Ctrl-C. */
const CANCEL_MS = 5000

/** Aborts on Ctrl-C. If the command has not ended soon after, `giveUp` has the last word and the process exits. */
export function watchForInterrupt(giveUp: () => void): AbortController {
  const interrupt = new AbortController()
  // Not once: npm passes a Ctrl-C on, so the signal can come twice.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interrupt.abort())
  interrupt.signal.addEventListener('abort', () =>
    setTimeout(() => {
      giveUp()
      process.exit()
    }, CANCEL_MS).unref(),
  )
  return interrupt
}
