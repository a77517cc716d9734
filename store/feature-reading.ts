import type { CallFeatures, TurnFeatures } from './features.ts'
import { groupBy } from './group.ts'

type Located = { turnId: string; revision: number }
export type FeatureHead = Located & Omit<TurnFeatures, keyof Texts | keyof ModelTime | 'calls' | 'followUps'>
type Texts = Pick<TurnFeatures, 'question' | 'answerLength'>
type ModelTime = Pick<TurnFeatures, 'modelMs' | 'resumed'>
type Payload = Pick<CallFeatures, 'argumentsDigest' | 'shortResult'>
type Call = Omit<CallFeatures, keyof Payload>

/** Each has rows with a `turnId`: `Texts`, `ModelTime`, and in order of position `Call`, `Payload` and a follow-up's `text`. */
export type FeaturePart = 'texts' | 'modelTime' | 'calls' | 'payloads' | 'followUps'

/** The turns were chosen by their narrow columns. Payloads are read only of those that need them. */
export async function completeFeatures(
  heads: FeatureHead[],
  arrivedAfter: number,
  read: (part: FeaturePart, turns: FeatureHead[]) => Promise<{ turnId: string }[]>,
): Promise<TurnFeatures[]> {
  const byTurn = async <Row>(part: FeaturePart, turns: FeatureHead[]): Promise<Map<string, Row[]>> =>
    groupBy(turns.length > 0 ? await read(part, turns) : [], ({ turnId }) => turnId) as Map<string, unknown> as Map<
      string,
      Row[]
    >
  const texts = await byTurn<Texts>('texts', heads)
  const modelTime = await byTurn<ModelTime>('modelTime', heads)
  const calls = await byTurn<Call>('calls', heads)

  const resumed = ({ turnId }: FeatureHead): boolean => modelTime.get(turnId)?.[0]?.resumed ?? false
  const mayRetry = ({ turnId, arrivedAt }: FeatureHead): boolean => {
    const own = calls.get(turnId) ?? []
    const repeats = new Set(own.map(({ tool }) => tool)).size < own.length
    return own.some(({ failed }) => failed) || (repeats && arrivedAt > arrivedAfter)
  }
  const followUps = await byTurn<{ text: string }>('followUps', heads.filter(resumed))
  const payloads = await byTurn<Payload>('payloads', heads.filter(mayRetry))

  return heads.map((head) => {
    const { revision: _, ...turn } = head
    const { turnId } = turn
    return {
      ...turn,
      question: texts.get(turnId)?.[0]?.question ?? null,
      answerLength: texts.get(turnId)?.[0]?.answerLength ?? null,
      modelMs: modelTime.get(turnId)?.[0]?.modelMs ?? null,
      resumed: resumed(head),
      followUps: (followUps.get(turnId) ?? []).map(({ text }) => text),
      calls: (calls.get(turnId) ?? []).map(({ tool, durationMs, failed }, index) => {
        const { argumentsDigest = null, shortResult = null } = payloads.get(turnId)?.[index] ?? {}
        return { tool, durationMs, failed, argumentsDigest, shortResult }
      }),
    }
  })
}
