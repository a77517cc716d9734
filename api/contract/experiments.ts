import type { Endpoints } from '../endpoint.ts'

export const EXPERIMENT_ENDPOINTS = {} satisfies Endpoints
