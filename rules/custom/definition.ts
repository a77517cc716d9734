import { z } from 'zod'
import { DIALECT_IDS, type Dialect, PHRASES } from '../../store/dialects.ts'
import { SEVERITIES } from '../../store/finding.ts'

export const ruleIdSchema: z.ZodString = z
  .string()
  .regex(/^[a-z\d][a-z\d_-]{0,63}$/, 'A rule id has up to 64 lower-case letters, digits, hyphens and underscores')

/** Characters that would make a rule that a model wrote read otherwise than it runs. */
export const UNSEEN: RegExp = /(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u

const RULE_DIALECTS = [...DIALECT_IDS, 'any'] as const

/** A user's own rule: SQL over the views that returns `turn_id, span_ids, message, group_by`. */
export const customRuleSchema = z.strictObject({
  sql: z.string().trim().min(1),
  title: z.string().trim().max(200).optional(),
  advice: z.string().trim().max(2000).optional(),
  severity: z.enum(SEVERITIES).default('medium'),
  enabled: z.boolean().default(true),
  dialect: z
    .enum(RULE_DIALECTS)
    .optional()
    .describe('The SQL that it is written in. Without it, that of the store that it is saved on'),
})

export type CustomRule = z.infer<typeof customRuleSchema> & {
  id: string
  /** The issue that it was drafted for. It runs in that project alone, and all its findings join that issue. */
  issue?: { project: string; issueId: string } | undefined
}

/** A rule that is kept in a file. One whose file is wrong stays off, and shows why. */
export type RuleFile = CustomRule & { path: string; problem?: string | undefined }

/** The file is the SQL, with its other fields in leading comments such as `-- severity: high`. */
export function parseRuleFile(name: string, path: string, text: string): RuleFile {
  const sql = text.trim()
  const [header = ''] = /^(?:\s*--.*)*/.exec(sql) ?? []
  const fields = [...header.matchAll(/--\s*(title|advice|severity|enabled|dialect)\s*:(.*)/gi)].map(
    ([, key = '', value = '']) => [key.toLowerCase(), value.trim()],
  )
  const fileSchema = customRuleSchema.extend({
    id: ruleIdSchema,
    severity: z.string().toLowerCase().pipe(z.enum(SEVERITIES)).default('medium'),
    enabled: z.stringbool().default(true),
    dialect: z.string().toLowerCase().pipe(z.enum(RULE_DIALECTS)).default('duckdb'),
  })
  const id = name.toLowerCase().replace(/\s+/g, '-')
  const parsed = fileSchema.safeParse({ ...Object.fromEntries(fields), id, sql })
  if (parsed.success) return { ...parsed.data, path }
  const problem = parsed.error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`).join('; ')
  return { id, sql, severity: 'medium', enabled: false, path, problem }
}

/** Why a rule cannot run on a store, if it is written for another. The same words can mean something else there. */
export function dialectProblem(
  { dialect = 'duckdb' }: Pick<CustomRule, 'dialect'>,
  spoken: Dialect,
): string | undefined {
  if (dialect === 'any' || dialect === spoken) return undefined
  return `it is written in ${PHRASES[dialect].title}'s SQL, and this store speaks ${PHRASES[spoken].title}'s`
}
