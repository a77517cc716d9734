import type { Endpoints } from '../endpoint.ts'

export const PROMPT_ENDPOINTS = {} satisfies Endpoints
