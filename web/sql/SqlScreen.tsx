import './sql.css'
import { useNavigate, useSearch } from '@tanstack/react-router'
import { Play, Square } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { useRun } from '../data/sql-run.ts'
import { useDialect } from '../data/sql-schema.ts'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { Kbd } from '../ui/Kbd.tsx'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Section } from '../ui/Section.tsx'
import { EmptyState, Failure, LoadingState } from '../ui/states.tsx'
import { quoteText } from './as-rule.ts'
import { DamagedLink } from './DamagedLink.tsx'
import { type EditorHandle, SqlEditor } from './editor/SqlEditor.tsx'
import { type Example, examplesFor } from './examples.ts'
import { useQueryDraft, useRecent } from './history.ts'
import { Library } from './Library.tsx'
import { QueryList } from './QueryList.tsx'
import { Results } from './Results.tsx'
import { addressOf, type SqlSearch, useAddressedSql } from './search.ts'

const RUN_KEYS = 'mod+enter'

export function SqlScreen(): ReactNode {
  const search = useSearch({ from: '/sql' })
  const { project } = search
  const { sql, isDamaged } = useAddressedSql()
  const navigate = useNavigate()
  const editor = useRef<EditorHandle>(null)
  const [text, setText] = useQueryDraft(sql)
  const { query, forget, cancel } = useRun(sql)
  const recent = useRecent(query.data?.sql)
  const dialect = useDialect()
  const examples = dialect ? examplesFor(project, dialect) : []
  const isBlank = text.trim() === ''

  function run(next: string, view: SqlSearch['view']): void {
    editor.current?.closeCompletion()
    setText(next)
    forget(next)
    // The chart's columns were chosen for one query.
    const kept = next === sql ? search : { project }
    navigate({ to: '/sql', ...addressOf(next, { ...kept, view }), resetScroll: next !== text })
  }
  const runText = (): void => run(text, search.view)
  const runExample = (example: Example): void => run(example.sql, example.view)
  useCommand({ label: 'Run the query', keys: RUN_KEYS, enabled: !isBlank, run: runText })
  useCommand({ label: 'Cancel the query', enabled: query.isFetching, run: cancel })
  useCommand({ label: 'Go to the editor', keys: '/', run: () => editor.current?.focus() })

  function outcome(): ReactNode {
    if (sql === undefined) {
      return (
        <Section title="Start from an example">
          <QueryList label="Examples to start from" queries={examples} onPick={runExample} />
        </Section>
      )
    }
    if (query.isFetching) return <LoadingState />
    if (query.error) return <Failure error={query.error} />
    if (query.data) return <Results key={query.dataUpdatedAt} run={query.data} />
    return <EmptyState title="The query was cancelled" />
  }

  return (
    <Page title="SQL">
      <PageHeader title="SQL">
        <p className="muted sql-scope">
          Queries see all projects, whichever is picked.
          {project !== undefined && (
            <>
              {' '}
              For this one, filter on <code>project = {quoteText(project, dialect)}</code>, as the examples do.
            </>
          )}
        </p>
      </PageHeader>
      <div className="sql-layout">
        <div className="sql-main">
          {isDamaged && <DamagedLink />}
          <SqlEditor ref={editor} value={text} onChange={setText} />
          <div className="actions">
            <Button variant="primary" disabled={isBlank} onClick={runText}>
              <Play size={14} />
              Run
            </Button>
            {query.isFetching ? (
              <Button onClick={cancel}>
                <Square size={14} />
                Cancel
              </Button>
            ) : (
              <Kbd keys={RUN_KEYS} />
            )}
            {sql !== undefined && text !== sql && <span className="muted sql-edited">Edited since the last run</span>}
          </div>
          {outcome()}
        </div>
        <Library
          examples={examples}
          recent={recent}
          onInsert={(name) => editor.current?.insert(name)}
          onRun={runExample}
        />
      </div>
    </Page>
  )
}
