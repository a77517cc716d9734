import { CornerDownRight, Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AssistantStatus } from '../data/chats.ts'
import { HowToSetModel } from '../first-run/HowToSetModel.tsx'

interface WelcomeProps {
  questions: string[]
  onAsk: ((question: string) => void) | undefined
}

export function Welcome({ questions, onAsk }: WelcomeProps): ReactNode {
  return (
    <section className="chat-welcome">
      <Sparkles size={20} />
      <h3>Ask about your traces</h3>
      <p className="muted">
        Figures come from SQL that you can open and run again. Nothing changes without your approval.
      </p>
      <ul>
        {questions.map((question) => (
          <li key={question}>
            <button type="button" disabled={!onAsk} onClick={() => onAsk?.(question)}>
              <CornerDownRight size={14} />
              {question}
            </button>
          </li>
        ))}
      </ul>
    </section>
  )
}

export function NoModel({ status: { problem } }: { status: AssistantStatus }): ReactNode {
  return (
    <section className="chat-no-model">
      <h3>The assistant needs a model</h3>
      <HowToSetModel problem={problem} heading="h4" />
    </section>
  )
}
