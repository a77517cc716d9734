import type { Language } from './guide.ts'
import { other } from './other.ts'
import { python } from './python.ts'
import { typescript } from './typescript.ts'

// After a change to a snippet, run it with current packages, and put their versions in docs/senders.md.
export const LANGUAGES: [Language, ...Language[]] = [typescript, python, other]
