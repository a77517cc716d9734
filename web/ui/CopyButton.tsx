import { Check, Copy, TriangleAlert } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { Button, IconButton } from './Button.tsx'
import { copyText } from './clipboard.ts'

interface CopyButtonProps {
  /** A function, for text that is costly to make. */
  text: string | (() => string)
  /** Names the button when it is only an icon, such as "Copy the trace id". */
  label?: string
  /** Words beside the icon. */
  children?: ReactNode
}

const SHOWN_MS = 2000
const OUTCOMES = {
  copied: { icon: Check, words: 'Copied' },
  refused: { icon: TriangleAlert, words: 'The browser refused. Select the text to copy it.' },
}

export function CopyButton({ text, label, children }: CopyButtonProps): ReactNode {
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES | null>(null)
  useEffect(() => {
    if (outcome !== 'copied') return
    const timer = setTimeout(() => setOutcome(null), SHOWN_MS)
    return () => clearTimeout(timer)
  }, [outcome])

  const { icon: Icon, words } = outcome ? OUTCOMES[outcome] : { icon: Copy, words: '' }
  const copy = async (): Promise<void> =>
    setOutcome((await copyText(typeof text === 'string' ? text : text())) ? 'copied' : 'refused')
  return (
    <span className="copy">
      {children ? (
        <Button aria-label={label} onClick={copy}>
          <Icon size={14} />
          {children}
        </Button>
      ) : (
        <IconButton icon={Icon} label={label ?? 'Copy'} onClick={copy} />
      )}
      <span aria-live="polite" className={outcome === 'refused' ? 'muted' : 'visually-hidden'}>
        {words}
      </span>
    </span>
  )
}
