import type { Provider } from '../harness/provider.ts'

export const TASKS = ['chat', 'filter', 'memory', 'investigator', 'judge'] as const
export type ModelTask = (typeof TASKS)[number]

/** The models that the user has chosen. */
export interface Models {
  /** Null when there is none for that task, or it cannot be used. */
  providerFor(task: ModelTask): Provider | null
  status(): ModelStatus
}

export interface ModelStatus {
  /** Such as `anthropic:claude-sonnet-5-5`. */
  models: Record<ModelTask, string | null>
  /** Why a model that was named cannot be used, and the fix. */
  problem: string | null
}

export const HOW_TO_SET: { title: string; commands: string }[] = [
  { title: 'Anthropic', commands: 'export ANTHROPIC_API_KEY=your-key' },
  { title: 'OpenAI', commands: 'export OPENAI_API_KEY=your-key' },
  {
    title: 'A local model, with Ollama',
    commands: 'export OPENAI_BASE_URL=http://127.0.0.1:11434/v1\nexport TRACEHOUND_MODEL=compatible:qwen3:8b',
  },
]
