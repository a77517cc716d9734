import type { Context } from 'hono'
import type { z } from 'zod'

/** One JSON route. Its checks, its handler's types, its clients' types and its OpenAPI entry all come from this. */
export interface Endpoint {
  summary: string
  query?: z.ZodObject
  body?: z.ZodType
  answer: z.ZodType
  /** Goes with the error for a request that is not valid. */
  hint?: string
}

export type Method = 'GET' | 'POST' | 'PUT' | 'DELETE'

/** By method and path, such as `GET /api/turns/{traceId}`. */
export type Endpoints = Record<`${Method} /api/${string}`, Endpoint>

export type ParamNames<Route> = Route extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never

type Parsed<Given, Part extends 'query' | 'body'> =
  Given extends Record<Part, infer Schema> ? z.output<Schema> : undefined

export interface Checked<Route, Given> {
  params: Record<ParamNames<Route>, string>
  query: Parsed<Given, 'query'>
  body: Parsed<Given, 'body'>
  user: string
  /** For the few routes that deal in cookies. */
  http: Context
  /** Aborts when the caller has gone. */
  signal: AbortSignal
}

export type Handlers<Table extends Record<keyof Table, Endpoint>> = {
  [Route in keyof Table]: (request: Checked<Route, Table[Route]>) => Promise<z.output<Table[Route]['answer']>>
}

export function splitRoute(route: string): { method: Method; path: string } {
  const [method, path] = route.split(' ') as [Method, string]
  return { method, path }
}
