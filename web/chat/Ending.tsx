import { CircleAlert, CircleStop, RotateCw, TriangleAlert, Unplug } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../ui/Button.tsx'
import type { EventOf } from './exchanges.ts'

const LOOKS = {
  forced: { title: 'This answer is incomplete', tone: 'medium', icon: TriangleAlert },
  cancelled: { title: 'Stopped', tone: 'neutral', icon: CircleStop },
  cutOff: { title: 'Cut off', tone: 'medium', icon: Unplug },
  error: { title: 'The answer failed', tone: 'high', icon: CircleAlert },
}

interface EndingProps {
  ending: EventOf<'ended'>
  onAskAgain: (() => void) | undefined
  /** The answer's text. */
  children: ReactNode
}

export function Ending({ ending, onAskAgain, children }: EndingProps): ReactNode {
  if (ending.ended === 'finished') return children
  const { title, tone, icon: Icon } = LOOKS[ending.cutOff ? 'cutOff' : ending.ended]
  return (
    <div className="ending" data-tone={tone}>
      <header>
        <Icon size={14} />
        <strong>{title}</strong>
        {onAskAgain && (
          <Button onClick={onAskAgain}>
            <RotateCw size={14} />
            Ask again
          </Button>
        )}
      </header>
      {ending.answer !== `${title}.` && children}
    </div>
  )
}
