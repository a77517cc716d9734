/** A request that the investigator cannot meet, with the fix. */
export class Refusal extends Error {
  readonly reason: 'absent' | 'conflict' | 'no-model'
  readonly hint: string

  constructor(reason: Refusal['reason'], message: string, hint: string) {
    super(message)
    this.reason = reason
    this.hint = hint
  }
}
