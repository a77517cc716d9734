import './findings.css'
import '../ui/badge.css'
import { Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'

interface ModelMarkProps {
  model?: string | null
  /** Only the icon is in view. */
  compact?: boolean
}

/** Says that a model judged so, where no rule did. */
export function ModelMark({ model, compact = false }: ModelMarkProps): ReactNode {
  return (
    <span className="badge model-mark" title={`Found by ${model ?? 'a model'}, not by a rule. It can be wrong.`}>
      <Sparkles size={11} aria-hidden="true" />
      <span className={compact ? 'visually-hidden' : undefined}>by a model</span>
    </span>
  )
}
