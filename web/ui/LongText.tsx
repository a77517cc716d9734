import './long-text.css'
import { type ReactNode, useState } from 'react'

interface LongTextProps {
  text: string
  code?: boolean
}

const FIRST_CHARACTERS = 700
const FIRST_LINES = 12
const MORE_CHARACTERS = 100_000

/** Text from a trace, which is never markup. It shows in steps, since one value can be megabytes long. */
export function LongText({ text, code = false }: LongTextProps): ReactNode {
  const [steps, setSteps] = useState(0)
  const shown = steps === 0 ? openingOf(text) : text.slice(0, steps * MORE_CHARACTERS)
  const isCut = shown.length < text.length
  return (
    <div className="long-text">
      <div className={code ? 'mono' : undefined} dir={code ? 'ltr' : 'auto'}>
        {isCut ? `${shown.toWellFormed().trimEnd()}…` : shown}
      </div>
      {(isCut || steps > 0) && (
        <button type="button" className="link" onClick={() => setSteps(isCut ? steps + 1 : 0)}>
          {isCut ? 'Show more' : 'Show less'}
        </button>
      )}
    </div>
  )
}

function openingOf(text: string): string {
  const opening = text.slice(0, FIRST_CHARACTERS).split('\n', FIRST_LINES).join('\n')
  // A button that reveals a few words is not worth its click.
  return text.length - opening.length < 120 ? text : opening
}
