/** A turn's conversation, whole, in no dialect. */
export type Recording = Record<string, never>
