import { CornerDownRight, Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AssistantStatus } from '../data/chats.ts'
import { Snippet } from '../first-run/Snippet.tsx'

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

export function NoModel({ status: { problem, howToSet } }: { status: AssistantStatus }): ReactNode {
  return (
    <section className="chat-no-model">
      <h3>The assistant needs a model</h3>
      {problem && (
        <p className="notice problem" data-tone="high">
          {problem}
        </p>
      )}
      <p className="muted">
        Stop the server, run one of these in its terminal, and start it again. Everything else works without a model.
      </p>
      {howToSet.map(({ title, commands }) => (
        <section key={title} aria-label={title}>
          <h4>{title}</h4>
          <Snippet code={commands} />
        </section>
      ))}
    </section>
  )
}
