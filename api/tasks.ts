import type { TASK_ENDPOINTS } from './contract/tasks.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function taskHandlers({ evals: { tasks } }: Services): Handlers<typeof TASK_ENDPOINTS> {
  return {
    'GET /api/tasks/{taskId}': async ({ params }) => tasks.get(params.taskId),
    'POST /api/tasks/{taskId}/cancel': ({ params }) => tasks.cancel(params.taskId),
  }
}
