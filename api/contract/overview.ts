import type { Endpoints } from '../endpoint.ts'

export const OVERVIEW_ENDPOINTS = {} satisfies Endpoints
