import type { TurnFeatures } from '../../../store/features.ts'
import { formatDuration } from '../../../store/format.ts'
import { groupBy } from '../../../store/group.ts'
import { createLikeness, type Likeness, readWording, type Wording } from './likeness.ts'
import { agrees, complains } from './phrases.ts'
import { eachGroup, type Suggestion } from './suggestion.ts'

/** After this long, the same question is a new one. */
const MAX_PAUSE_MS = 30 * 60_000
const REPHRASED = 0.55
/** Nobody sends the same words this often: it is a schedule or a harness. */
const AUTOMATIC_FROM = 4
/** Code agents are handed their programs' output as the user's message. */
const FROM_A_PROGRAM =
  /^\s*(?:[{[<]|```|(?:observation|execution|exitcode|exit code|output|result|call id|error|traceback)\b[^\n]{0,20}[:\n])/i

type Said = Wording & { turn: TurnFeatures }

export function askedAgain(turns: TurnFeatures[]): Suggestion[] {
  const said = new Map(turns.map((turn) => [turn, messagesOf(turn)]))
  const sessions = groupBy([...said.values()].flat(), ({ turn }) => turn.sessionId)
  const likeness = createLikeness([...sessions.values()])
  return eachGroup(turns, 'sessionId', (session) => inSession(session, said, likeness))
}

function messagesOf(turn: TurnFeatures): Said[] {
  const texts = [turn.question ?? '', ...turn.followUps.filter((text) => !FROM_A_PROGRAM.test(text))]
  return texts.map((text) => ({ ...readWording(text), turn }))
}

function inSession(session: TurnFeatures[], said: Map<TurnFeatures, Said[]>, likeness: Likeness): Suggestion[] {
  const messages = session.flatMap((turn) => said.get(turn) ?? [])
  const alike = groupBy(messages, ({ template }) => template)
  const isAutomatic = ({ template }: Said): boolean => {
    const same = alike.get(template) ?? []
    return same.length >= AUTOMATIC_FROM || isRegular(same.map(({ turn }) => turn.startTime))
  }

  return messages.flatMap((message, index): Suggestion[] => {
    const previous = messages[index - 1]
    if (!previous || isAutomatic(message)) return []
    const { turn } = previous
    const within = turn === message.turn
    const pause = message.turn.startTime - turn.startTime - (turn.durationMs ?? 0)
    // A turn that began before this one ended is no response to its answer.
    if (!within && (pause > MAX_PAUSE_MS || pause < -1000)) return []

    const complaint = complains(message.text)
    const shared = agrees(message.text) ? 0 : likeness(previous, message)
    if (!complaint && shared < REPHRASED) return []
    const where = within
      ? 'A later message of the user'
      : `The user's next message, ${formatDuration(Math.max(0, pause))} later,`
    const does = [
      complaint && 'reads as a complaint',
      shared >= REPHRASED && `repeats the request (${Math.round(shared * 100)}% alike)`,
    ].filter(Boolean)
    const strength = Number(complaint) + (shared >= REPHRASED ? shared : 0)
    return [
      { turn, picked: 'asked-again', why: `${where} ${does.join(' and ')}`, strength, knownAt: message.turn.arrivedAt },
    ]
  })
}

/** Three times, as evenly as only a timer manages. */
function isRegular([first, second, third]: number[]): boolean {
  if (first === undefined || second === undefined || third === undefined || second === first) return false
  return Math.abs((third - second) / (second - first) - 1) < 0.02
}
