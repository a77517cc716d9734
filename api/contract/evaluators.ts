import type { Endpoints } from '../endpoint.ts'

export const EVALUATOR_ENDPOINTS = {} satisfies Endpoints
