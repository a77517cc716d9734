import * as grpc from '@grpc/grpc-js'
import pLimit from 'p-limit'
import { type Intake, MAX_READ_MS, tooSlow } from './intake.ts'
import { OtlpRefusal, RPC_CODES } from './otlp/reply.ts'

/** gRPC tells a message's size only once it has read and inflated it, so only a few are read at a time. */
const READ_AT_ONCE = 3
/** Flow control holds each of these to 64 kB. */
const MAX_WAITING = 256

/** Turns a call away before its message is read if the queue is full, and otherwise makes it wait its turn. */
export function gateCalls(intake: Intake): grpc.ServerInterceptor {
  const readers = pLimit(READ_AT_ONCE)

  return (_, call) => {
    let isOver = false
    let leave = (): void => undefined
    const end = (): void => {
      isOver = true
      leave()
    }

    function refuse(refusal: OtlpRefusal): void {
      intake.noteRefusal(refusal)
      call.sendStatus({ code: RPC_CODES[refusal.status], details: refusal.message })
      end()
    }

    async function read(proceed: () => void): Promise<void> {
      if (isOver) return
      try {
        intake.admit().release()
      } catch (refusal) {
        return refuse(refusal as OtlpRefusal)
      }
      const timer = setTimeout(() => refuse(tooSlow()), MAX_READ_MS)
      await new Promise<void>((resolve) => {
        leave = resolve
        proceed()
      })
      clearTimeout(timer)
    }

    const listener: grpc.ServerListener = {
      onReceiveMetadata(metadata, next) {
        if (readers.pendingCount < MAX_WAITING) void readers(read, () => next(metadata))
        else refuse(new OtlpRefusal(503, 'Too many requests wait to be read. Send the request again shortly.'))
      },
      // The handler runs now, and from here on the queue counts the message.
      onReceiveHalfClose(next) {
        next()
        end()
      },
      onCancel: end,
    }
    return new grpc.ServerInterceptingCall(call, { start: (next) => next(listener) })
  }
}
