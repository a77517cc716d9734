import type { z } from 'zod'
import type { Json } from '../../store/json.ts'

export interface Tool<Input = never> {
  name: string
  description: string
  input: z.ZodObject
  /** Only a tool that changes something has this. It says what exactly, for the person who must approve. */
  approval?(input: Input): Promise<string>
  /** Throw a `ToolError` for what the model can mend. */
  run(input: Input, context: ToolContext): Promise<ToolResult>
}

export interface ToolContext {
  signal: AbortSignal
  /** The whole text of a result that was too large to show, by its handle. */
  readFile(handle: string): Promise<string | null>
  /** The project that the person is looking at. */
  project: string | undefined
}

export interface ToolResult {
  /** For the model, as JSON, or as it is if it is a string. Past the budget it gets a preview and a handle. */
  value: Json
  /** For people. It goes into the log, so it must be small. */
  view?: object | undefined
}

export class ToolError extends Error {
  /** The obvious fix. */
  readonly hint: string

  constructor(message: string, hint: string) {
    super(message)
    this.hint = hint
  }
}

export function defineTool<Schema extends z.ZodObject>(tool: Tool<z.output<Schema>> & { input: Schema }): Tool {
  return tool
}

/** Prose that is loaded on request, with the tools that it brings. */
export interface Skill {
  name: string
  description: string
  instructions: string
  tools: Tool[]
}
