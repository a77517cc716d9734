/** How to get one framework's traces to the server. Its snippets together are a program that runs as it stands. */
export interface Guide {
  id: string
  name: string
  steps: Step[]
}

export interface Step {
  title: string
  /** With code between backticks. */
  note?: string
  /** The file that the code goes in. Without one it is for a terminal. */
  file?: string
  code: string
}

export interface Language {
  id: string
  name: string
  /** `origin` is the server's own address. */
  guides(origin: string): [Guide, ...Guide[]]
}

/** Not in the code, where `tracehound eval` could not replace it to get the spans of its tests. */
export function addressStep(origin: string): Step {
  return {
    title: 'Give it this address',
    note: 'Set this where your agent runs.',
    code: `export OTEL_EXPORTER_OTLP_ENDPOINT=${origin}`,
  }
}
