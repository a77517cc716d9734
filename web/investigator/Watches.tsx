import { type ReactNode, useState } from 'react'
import { ForAdmins } from '../access/me.tsx'
import { useAddWatch, useWatches } from '../data/investigator.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure, Loaded } from '../ui/states.tsx'
import { WatchRow } from './WatchRow.tsx'

export function Watches(): ReactNode {
  const query = useWatches(usePageSearch().project)
  return (
    <Section title="Watches" note="What it looks out for in the turns that it reads, in your own words">
      <ForAdmins>
        <NewWatch />
      </ForAdmins>
      <Loaded query={query}>
        {({ watches }) =>
          watches.length > 0 && (
            <ul className="rows">
              {watches.map((watch) => (
                <WatchRow key={watch.watchId} watch={watch} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  )
}

function NewWatch(): ReactNode {
  const { project: picked } = usePageSearch()
  const [typed, setTyped] = useState('')
  const [project, setProject] = useState(picked)
  const add = useAddWatch()
  const text = typed.trim()
  return (
    <>
      <form
        className="field new-watch"
        onSubmit={(event) => {
          event.preventDefault()
          if (!text || add.isPending) return
          // The next one may have been begun by the time this one is saved.
          add.mutate({ text, project }, { onSuccess: () => setTyped((now) => (now === typed ? '' : now)) })
        }}
      >
        <input
          aria-label="What to watch for"
          placeholder="Tell me when the agent promises a refund that it did not issue"
          dir="auto"
          maxLength={500}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        {picked && (
          <select
            aria-label="Where to watch"
            value={project ?? ''}
            onChange={({ target }) => setProject(target.value || undefined)}
          >
            <option value={picked}>In {picked}</option>
            <option value="">In all projects</option>
          </select>
        )}
        <Button type="submit" disabled={!text} aria-busy={add.isPending}>
          {picked ? 'Watch' : 'Watch all projects'}
        </Button>
      </form>
      <Failure error={add.error} />
    </>
  )
}
