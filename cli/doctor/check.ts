/** One thing that `tracehound doctor` looked at. Only a `problem` keeps Tracehound from working as it is set up. */
export interface Check {
  subject: 'config' | 'folder' | 'port' | 'model' | 'traces' | 'coverage' | 'rules'
  state: 'ok' | 'note' | 'problem'
  text: string
  fix?: string
}

export function problemOf(subject: Check['subject'], error: unknown): Check {
  return { subject, state: 'problem', text: (error as Error).message }
}
