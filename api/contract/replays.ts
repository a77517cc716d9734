import type { Endpoints } from '../endpoint.ts'

export const REPLAY_ENDPOINTS = {} satisfies Endpoints
