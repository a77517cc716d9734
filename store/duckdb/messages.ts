// A turn's input and output are mostly two of its messages, and in a short turn all of them. Those are stored once,
// in the turn's row.

const ofTurn = (end: string, role: string): string => `
  SELECT revision, project, turn_id, ${end}_span_id, ${end}_position, '${role}', ${end} FROM internal.turns WHERE ${end}_position IS NOT NULL`

/** All messages, with the columns of internal.messages. */
export const MESSAGES: string = `(FROM internal.messages UNION ALL ${ofTurn('input', 'user')} UNION ALL ${ofTurn('output', 'assistant')})`
