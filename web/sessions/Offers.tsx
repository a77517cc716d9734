import { ListFilter, Search, Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Reading } from '../data/sessions.ts'
import { Kbd } from '../ui/Kbd.tsx'
import { FilterPreview } from './FilterPreview.tsx'
import { explain, isPlainlyFilter, isWorthOffering } from './plain.ts'

/** One thing to do with the text in the search box. Without a reading, it is to search for it. */
export interface Offer {
  key: string
  reading?: Reading
}

/** The first is what Enter does. */
export function offersFor(text: string, reading: Reading | undefined): Offer[] {
  const search = { key: 'search' }
  if (!reading) return [search]
  const filter = isWorthOffering(text, reading) ? [{ key: 'filter', reading }] : []
  if (filter.length > 0 && isPlainlyFilter(text, reading)) return [...filter, search]
  // Where one choice is all that is missing, it is made here. Else it is offered under the chips.
  const choices = (reading.unread.length === 1 ? (reading.unread[0]?.choices ?? []) : [])
    .filter((choice) => Object.keys(choice).every((key) => !(key in reading.filter)))
    .map((choice, index) => ({
      key: `choice-${index}`,
      reading: { filter: { ...reading.filter, ...choice }, unread: [], modelCanHelp: false },
    }))
  return [search, ...(choices.length > 0 ? choices : filter)]
}

interface OffersProps {
  id: string
  text: string
  offers: Offer[]
  active: Offer | undefined
  onPoint(offer: Offer): void
  onTake(offer: Offer): void
}

/** The focus stays in the search box, whose keys move through these. */
export function Offers({ id, text, offers, active, onPoint, onTake }: OffersProps): ReactNode {
  return (
    <div
      id={id}
      className="offers"
      role="listbox"
      aria-label="Search or filter"
      onMouseDown={(event) => event.preventDefault()}
    >
      {offers.map((offer) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the search box has the keys
        <div
          key={offer.key}
          id={`${id}-${offer.key}`}
          role="option"
          tabIndex={-1}
          aria-selected={offer === active}
          onMouseMove={() => onPoint(offer)}
          onClick={() => onTake(offer)}
        >
          {offer.reading ? (
            <FilterOffer {...offer.reading} />
          ) : (
            <>
              <Search size={14} />
              <p>
                <span className="truncate">
                  Search the text for “<bdi>{text}</bdi>”
                </span>
              </p>
            </>
          )}
          <Kbd keys="Enter" />
        </div>
      ))}
    </div>
  )
}

function FilterOffer({ filter, unread, modelCanHelp }: Reading): ReactNode {
  const forModel = unread.filter(({ reason }) => modelCanHelp && reason === 'unknown')
  const left = unread.filter((one) => !forModel.includes(one))
  return (
    <>
      <ListFilter size={14} />
      <p>
        Filter <FilterPreview filter={filter} />
        {forModel.length > 0 && (
          <small>
            <Sparkles size={12} className="by-model" /> Ask the model about {forModel.map(explain).join(', ')}
          </small>
        )}
        {left.length > 0 && <small>Not understood: {left.map(explain).join(', ')}</small>}
      </p>
    </>
  )
}
