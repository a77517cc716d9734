import { Refusal } from '../agent/investigator/refusal.ts'
import { HOW_TO_SET, type Models } from '../agent/providers/models.ts'
import { RequestError } from './errors.ts'

export function noModel(models: Models): RequestError {
  const ways = HOW_TO_SET.map(({ title, commands }) => `${title}:\n${commands.replace(/^/gm, '  ')}`).join('\n\n')
  return new RequestError(
    409,
    models.status().problem ?? 'no model is set',
    `Start the server with one of these.\n\n${ways}`,
  )
}

/** Gives a function that does some work, and answers a `Refusal` from it with the status that fits. */
export function explainRefusals(models: Models): <Result>(work: () => Result | Promise<Result>) => Promise<Result> {
  return async (work) => {
    try {
      return await work()
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      if (error.reason === 'no-model') throw noModel(models)
      throw new RequestError(error.reason === 'absent' ? 404 : 409, error.message, error.hint)
    }
  }
}
