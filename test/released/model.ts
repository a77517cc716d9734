import { investigating } from '../support/investigator.ts'
import { finish, type SeenRequest, sql } from '../support/script.ts'

function others({ system, parts, tools, body }: SeenRequest) {
  if (tools.length === 0) return { text: system.includes('<memory>') ? '<memory>Looks after shop.</memory>' : 'None.' }
  if (!tools.includes('finish')) return { text: 'There are none in stock.' }
  if (tools.includes('load_skill')) {
    // The result is too long for a prompt, so it is kept as a file of the chat's log.
    const long = sql("SELECT i, repeat('boots ', 40) AS text FROM range(200) AS r(i)")
    return parts.at(-1).role === 'result' ? finish('The shop sells boots.') : long
  }
  if (JSON.stringify(body.tools).includes('"variations"'))
    return finish('Other words.', { variations: [{ input: 'Is any winter footwear left in stock?' }] })
  return finish('It answers the question.', { verdict: 'pass' })
}

/** Plays the assistant, the investigator, a judge and a replayed agent. `jobs` is as `investigating` takes it. */
export const everyRole = (jobs = {}) => investigating(jobs, others)
