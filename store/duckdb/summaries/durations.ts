// Durations are counted in bins that each reach 4% further than the one before. Such counts can be added up.

const GROWTH = 1.04
const SHORTEST_MS = 0.001

export const BIN: string = `if(duration_ms IS NULL, NULL, floor(ln(greatest(duration_ms, ${SHORTEST_MS})) / ${Math.log(GROWTH)})::INTEGER)`

/** The bins in rising order, and how many durations each has. */
export interface Histogram {
  bins: number[]
  counts: number[]
}

/** Gives a `Histogram` for each value of a column, from rows with `durations`. */
export function histogramsBy(column: string, rows: string): string {
  return `(
    SELECT ${column}, list(bin ORDER BY bin) AS bins, list(count ORDER BY bin) AS counts FROM (
      SELECT ${column}, bin, sum(count)::BIGINT AS count
      FROM (SELECT ${column}, unnest(map_keys(durations)) AS bin, unnest(map_values(durations)) AS count FROM ${rows})
      GROUP BY ALL)
    GROUP BY ${column})`
}

/** Interpolates between two ranks, as `quantile_cont` does. */
export function percentileOf({ bins, counts }: Histogram, share: number): number {
  function atRank(rank: number): number {
    let [index, rest] = [0, rank]
    while (rest >= (counts[index] as number)) rest -= counts[index++] as number
    return GROWTH ** ((bins[index] as number) + (rest + 0.5) / (counts[index] as number))
  }
  const rank = (counts.reduce((sum, count) => sum + count, 0) - 1) * share
  const [low, high] = [atRank(Math.floor(rank)), atRank(Math.ceil(rank))]
  return low + (high - low) * (rank % 1)
}
