import { afterAll } from 'vitest'
import { dropDatabases } from '../support/store.ts'

afterAll(dropDatabases)
