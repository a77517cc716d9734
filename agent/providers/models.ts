import type { Provider } from '../harness/provider.ts'

export const TASKS = ['chat', 'filter', 'memory', 'investigator', 'judge'] as const
export type ModelTask = (typeof TASKS)[number]

/** The models that the user has chosen. */
export interface Models {
  /** Null when there is none for that task, or it cannot be used. */
  providerFor(task: ModelTask): Provider | null
  /** For a name such as `anthropic:ID`, with the server's keys. A text says why it cannot be used. */
  providerNamed(name: string): Provider | string
  status(): ModelStatus
}

export interface ModelStatus {
  /** Such as `anthropic:claude-sonnet-5-5`. */
  models: Record<ModelTask, string | null>
  /** Why a model that was named cannot be used, and the fix. */
  problem: string | null
}

function tiers(main: string, bulk: string): Record<ModelTask, string> {
  return { chat: main, filter: bulk, memory: bulk, investigator: main, judge: main }
}

/** What a key alone gets. */
export const DEFAULT_MODELS = {
  anthropic: tiers('claude-sonnet-5-5', 'claude-haiku-5-5'),
  openai: tiers('gpt-6.1-terra', 'gpt-6-luna'),
}

export const HOW_TO_SET: { title: string; commands: string }[] = [
  { title: 'Anthropic', commands: 'export ANTHROPIC_API_KEY=your-key' },
  { title: 'OpenAI', commands: 'export OPENAI_API_KEY=your-key' },
  {
    title: 'A local model, with Ollama',
    commands: [
      '# Quit Ollama first if it is running: its default context can be 4,096 tokens, which is too small.',
      'OLLAMA_CONTEXT_LENGTH=32768 ollama serve &',
      'sleep 3 && ollama pull qwen3:8b',
      'export OPENAI_BASE_URL=http://127.0.0.1:11434/v1',
      'export TRACEHOUND_MODEL=compatible:qwen3:8b',
    ].join('\n'),
  },
  {
    title: 'A local model, with llama.cpp',
    commands: [
      'llama-server --model your-model.gguf --alias local --jinja --ctx-size 32768 --port 8080 &',
      'export OPENAI_BASE_URL=http://127.0.0.1:8080/v1',
      'export TRACEHOUND_MODEL=compatible:local',
    ].join('\n'),
  },
]
