import type { ReactNode } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { usePageSearch } from '../search.ts'
import { Section } from '../ui/Section.tsx'

export function Options({ options }: Pick<RuleInfo, 'options'>): ReactNode {
  const { project } = usePageSearch()
  return (
    <Section title="Options" note={`For ${project ?? 'all projects'}, short of narrower tunings`}>
      <ul className="rows">
        {options.map((option) => (
          <li key={option.name}>
            <div className="row-main">
              <code>{option.name}</code>
              <p className="muted">{option.description}</p>
            </div>
            {option.value !== option.default && <span className="muted">default {option.default}</span>}
            <strong>{option.value}</strong>
          </li>
        ))}
      </ul>
    </Section>
  )
}
