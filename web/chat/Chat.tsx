import { ArrowDown } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from 'react'
import { useAsk, useAssistant, useChat, useStop } from '../data/chats.ts'
import { TIME_ZONE } from '../data/time-zone.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { EmptyState, Failure, Loaded } from '../ui/states.tsx'
import { Composer } from './Composer.tsx'
import { ExchangeView } from './ExchangeView.tsx'
import { type Exchange, exchangesOf, stepsOf } from './exchanges.ts'
import { useFollow } from './follow.ts'
import { NO_SUBJECT, useSubject } from './page.ts'
import { changePanel, readPanel, showChat, usePanel } from './panel.ts'
import { NoModel, Welcome } from './Welcome.tsx'

export function Chat({ chatId }: { chatId: string | null }): ReactNode {
  const assistant = useAssistant()
  const chat = useChat(chatId)
  const exchanges = useMemo(() => exchangesOf(chat.events), [chat.events])
  const steps = useMemo(() => exchanges.flatMap(stepsOf), [exchanges])
  const { scroller, isAway, toBottom } = useFollow(chatId !== null)
  const [asking, stopping] = [useAsk(chatId), useStop()]

  const page = useSubject()
  const pageKey = JSON.stringify(page.context)
  const leftOut = usePanel((panel) => panel.leftOut)
  const subject = leftOut === pageKey ? NO_SUBJECT : page
  const lacksModel = assistant.data?.models.chat === null
  const canAsk = !lacksModel && !chat.isRunning && !asking.isPending && !chat.isGone

  async function ask(question: string): Promise<void> {
    stopping.reset()
    try {
      const id = await asking.mutateAsync({ question, page: { ...subject.context, timeZone: TIME_ZONE } })
      // More may have been typed, or another chat opened, in the meantime.
      const { typed, chatId: shown } = readPanel()
      if (typed.trimStart().startsWith(question)) changePanel({ typed: typed.replace(question, '').trimStart() })
      if (shown === chatId) changePanel({ chatId: id, wantsFocus: true })
      toBottom()
    } catch {
      keep(question)
    }
  }

  const toAsk = usePanel((panel) => panel.toAsk)
  const askForPalette = useEffectEvent(() => {
    const question = readPanel().toAsk
    changePanel({ toAsk: null })
    if (question !== null) (lacksModel ? keep : ask)(question)
  })
  useEffect(() => {
    if (toAsk !== null && !assistant.isPending) askForPalette()
  }, [toAsk, assistant.isPending])

  const last = exchanges.at(-1)
  return (
    <>
      <div ref={scroller} className="chat-body">
        <div className="chat-thread">
          {chatId === null ? (
            <Loaded query={assistant}>
              {() => !lacksModel && <Welcome questions={subject.questions} onAsk={canAsk ? ask : undefined} />}
            </Loaded>
          ) : chat.isGone ? (
            <EmptyState title="There is no such chat">
              <p>It may have been deleted, or be that of another user.</p>
              <Button onClick={() => showChat(null)}>Begin a new chat</Button>
            </EmptyState>
          ) : (
            <Loaded query={chat.query}>
              {({ labels }) =>
                exchanges.map((exchange) => (
                  <ExchangeView
                    key={exchange.started.seq}
                    chatId={chatId}
                    exchange={exchange}
                    label={labels.find(({ turnId }) => turnId === exchange.started.traceId)}
                    chatSteps={steps}
                    draft={exchange === last ? chat.draft : null}
                    onAsk={exchange === last && canAsk ? ask : undefined}
                  />
                ))
              }
            </Loaded>
          )}
          {lacksModel && assistant.data && <NoModel status={assistant.data} />}
        </div>
      </div>
      <div className="chat-foot">
        {isAway && (
          <span className="chat-latest">
            <IconButton icon={ArrowDown} label="Go to the latest" onClick={toBottom} />
          </span>
        )}
        <News exchange={last} />
        {chat.isCutOff && (
          <p className="notice" data-tone="medium" role="status">
            The connection dropped. Trying again…
          </p>
        )}
        {!lacksModel && <Failure error={asking.error ?? stopping.error} />}
        <Composer
          model={assistant.data?.models.chat}
          page={page.label}
          isPageSent={subject === page}
          onSendPage={(isSent) => changePanel({ leftOut: isSent ? null : pageKey })}
          onAsk={canAsk ? ask : undefined}
          onStop={chat.isRunning && chatId !== null ? () => stopping.mutate(chatId) : undefined}
        />
      </div>
    </>
  )
}

/** A question that could not be sent waits in the field. */
function keep(question: string): void {
  const { typed } = readPanel()
  if (!typed.includes(question)) changePanel({ typed: [question, typed].filter(Boolean).join('\n') })
}

/** For screen readers: the turning points of an answer that is under way, and not each step or word. */
function News({ exchange }: { exchange: Exchange | undefined }): ReactNode {
  const [wasRunning, setWasRunning] = useState(false)
  if (exchange && !exchange.ending && !wasRunning) setWasRunning(true)
  const waiting = exchange && stepsOf(exchange).find(({ approval }) => approval && approval.approved === undefined)
  const news = exchange?.ending
    ? exchange.ending.answer.replace(/\]\([^)\s]*\)|[[*`#|]/g, '')
    : waiting
      ? `Your approval is needed: ${waiting.approval?.action}`
      : 'Working on the answer.'
  return (
    <p className="visually-hidden" role="status">
      {wasRunning && news}
    </p>
  )
}
