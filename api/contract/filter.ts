import type { Endpoints } from '../endpoint.ts'

export const FILTER_ENDPOINTS = {} satisfies Endpoints
