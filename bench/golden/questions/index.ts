import type { GoldenQuestion } from '../question.ts'
import { ABSENT, STEPS } from './reasoning.ts'
import { RANKINGS, RELEASES, TIMES } from './slices.ts'
import { COUNTS, PERCENTILES, SUMS } from './totals.ts'

const TOPICS = {
  counts: COUNTS,
  sums: SUMS,
  percentiles: PERCENTILES,
  rankings: RANKINGS,
  releases: RELEASES,
  times: TIMES,
  steps: STEPS,
  absent: ABSENT,
}

/** A model wrote all of them, with their queries. None comes from a user. */
export const QUESTIONS: GoldenQuestion[] = Object.entries(TOPICS).flatMap(([topic, questions]) =>
  questions.map((question) => ({ ...question, id: `${topic}/${question.id}`, topic, writtenBy: 'model' })),
)
