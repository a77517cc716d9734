import { startEngine } from './engine.ts'

export async function setup(project) {
  const engine = await startEngine()
  project.provide('clickhouse', engine.url)
  return engine.stop
}
