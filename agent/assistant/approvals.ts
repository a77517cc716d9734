/** The changes that wait for a person's word. */
export interface Approvals {
  /** No answer is a no: when the run is stopped, and after a while. */
  wait(callId: string, signal: AbortSignal): Promise<boolean>
  /** False when nothing waits for it. */
  decide(callId: string, approved: boolean): boolean
}

const PATIENCE_MS = 15 * 60_000

export function createApprovals(): Approvals {
  const waiting = new Map<string, (approved: boolean) => void>()
  return {
    wait: (callId, signal) =>
      new Promise((resolve) => {
        const decline = (): void => settle(false)
        const timer = setTimeout(decline, PATIENCE_MS).unref()
        function settle(approved: boolean): void {
          clearTimeout(timer)
          signal.removeEventListener('abort', decline)
          waiting.delete(callId)
          resolve(approved)
        }
        waiting.set(callId, settle)
        signal.addEventListener('abort', decline)
        if (signal.aborted) decline()
      }),
    decide(callId, approved) {
      const settle = waiting.get(callId)
      settle?.(approved)
      return settle !== undefined
    },
  }
}
