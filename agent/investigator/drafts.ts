export const DRAFT_STATES = ['pending', 'accepted', 'dismissed'] as const
