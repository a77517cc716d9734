import './guides.css'
import type { ReactNode } from 'react'
import { useMe } from '../access/me.tsx'
import { Section } from '../ui/Section.tsx'
import { Segmented } from '../ui/Segmented.tsx'
import { LANGUAGES } from './guides/index.ts'
import { Snippet } from './Snippet.tsx'
import { useChangeSetupSearch, useSetupSearch } from './search.ts'

export function Guides(): ReactNode {
  const search = useSetupSearch()
  const change = useChangeSetupSearch()
  const { keysRequired } = useMe()
  const { origin } = window.location
  const language = LANGUAGES.find(({ id }) => id === search.language) ?? LANGUAGES[0]
  const guides = language.guides(origin)
  const guide = guides.find(({ id }) => id === search.framework) ?? guides[0]
  const unknown = [
    search.language !== language.id && search.language,
    search.framework !== guide.id && search.framework,
  ].find(Boolean)

  const languages = (
    <Segmented
      label="Language"
      choices={choicesOf(LANGUAGES)}
      value={language.id}
      onChange={(id) => change({ language: id, framework: undefined })}
    />
  )
  return (
    <Section title="Send your agent's traces" actions={languages}>
      <Segmented
        label="Framework"
        choices={choicesOf(guides)}
        value={guide.id}
        onChange={(id) => change({ language: language.id, framework: id })}
      />
      {unknown && (
        <p className="notice" data-tone="medium" role="status">
          There is no guide for “{unknown}” here. Choose one above; “Other” fits any OpenTelemetry exporter.
        </p>
      )}
      {keysRequired && (
        <p className="notice" data-tone="accent">
          This server requires a key. Make one with <code>tracehound keys create NAME --role ingest</code>, and give
          your agent <code>OTEL_EXPORTER_OTLP_HEADERS=authorization=Bearer%20KEY</code>.
        </p>
      )}
      <ol className="guide" key={`${language.id}/${guide.id}`}>
        {guide.steps.map(({ title, note, file, code }) => (
          <li key={title}>
            <h3>{title}</h3>
            {note && <Note text={note} />}
            <Snippet file={file} code={code} />
          </li>
        ))}
      </ol>
    </Section>
  )
}

function choicesOf(named: { id: string; name: string }[]): { value: string; label: string }[] {
  return named.map(({ id, name }) => ({ value: id, label: name }))
}

function Note({ text }: { text: string }): ReactNode {
  const pieces = [...text.matchAll(/`([^`]+)`|[^`]+/g)]
  return (
    <p className="muted">
      {pieces.map(({ 0: plain, 1: code, index }) => (code ? <code key={index}>{code}</code> : plain))}
    </p>
  )
}
