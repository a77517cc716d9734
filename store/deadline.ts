/** For `AbortSignal.any`. Node 20 may collect an `AbortSignal.timeout` that only that holds, and then it never fires. */
export function deadlineIn(ms: number): AbortSignal {
  const deadline = new AbortController()
  setTimeout(() => deadline.abort(), ms).unref()
  return deadline.signal
}
