import { Binary, Bot, Circle, Database, type LucideIcon, Sparkles, Workflow, Wrench } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SpanKind } from '../../api/types.ts'

const ICONS: Record<SpanKind, LucideIcon> = {
  agent: Bot,
  model: Sparkles,
  embedding: Binary,
  tool: Wrench,
  retrieval: Database,
  step: Workflow,
  other: Circle,
}

export function KindIcon({ kind }: { kind: SpanKind }): ReactNode {
  const Icon = ICONS[kind]
  return <Icon size={14} className="kind-icon" data-kind={kind} role="img" aria-label={kind} />
}
