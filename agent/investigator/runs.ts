export const TRIGGERS = ['schedule', 'issue', 'person'] as const
export const RUN_STATES = ['running', 'waiting', 'done', 'cancelled'] as const
export const JOB_KINDS = ['aim', 'explain', 'hunt', 'read', 'draft'] as const
export const JOB_STATES = ['pending', 'running', 'done', 'failed', 'skipped'] as const
