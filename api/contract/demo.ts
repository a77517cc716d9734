import type { Endpoints } from '../endpoint.ts'

export const DEMO_ENDPOINTS = {} satisfies Endpoints
