import './findings.css'
import '../ui/badge.css'
import { Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'

/** Says that a model judged so, where no rule did. */
export function ModelMark({ model }: { model?: string | null }): ReactNode {
  return (
    <span className="badge model-mark" title={`Found by ${model ?? 'a model'}, not by a rule. It can be wrong.`}>
      <Sparkles size={11} aria-hidden="true" />
      by a model
    </span>
  )
}
