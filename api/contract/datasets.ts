import type { Endpoints } from '../endpoint.ts'

export const DATASET_ENDPOINTS = {} satisfies Endpoints
