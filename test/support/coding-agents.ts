import { parseConfig } from '../../cli/config.ts'
import { assembleTurn } from '../../collector/assembly/turn.ts'
import { placeThreads, tieToThread } from '../../collector/joining/threads.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { createPricer } from '../../collector/prices.ts'
import { BUILTIN_RULES } from '../../rules/builtin/index.ts'
import { checkTurns } from '../../rules/check.ts'
import { createResolver } from '../../rules/settings.ts'
import { groupBy } from '../../store/group.ts'
import { keyValues, span, spanIdOf, T0, traceIdOf } from './traces.ts'

// Telemetry in the shapes of the three coding agents. A session is a list of turns, each a prompt and the steps of
// traces.ts. A call also takes `askedMs` (the user is asked first), `rejected` and `exitCode`, and a reply `purpose`
// (the harness wants it for itself). Each model call has 100 input tokens, 40 of them cached, and 20 output tokens.
// Options: `logs`, `spans` and `content`.

const PAUSE_MS = 600_000

function recorder(service, scope, { logs = true, spans = false }) {
  const [logRecords, sent] = [[], []]
  // So that the three can go to one server.
  let lastId = service.charCodeAt(1) * 10_000
  const resource = { attributes: keyValues({ 'service.name': service }) }
  return {
    now: 0,
    id: () => ++lastId,
    log(name, attributes, within?, body?) {
      logRecords.push({
        timeUnixNano: `${T0 + this.now++}000000`,
        attributes: keyValues({ 'event.name': name, ...attributes }),
        body: body && { stringValue: body },
        ...(spans && within && { traceId: traceIdOf(within.trace), spanId: spanIdOf(within.id) }),
      })
    },
    /** Call `end` when it is over. */
    open(name, parent?, attributes = {}) {
      const [id, start] = [++lastId, this.now++]
      const trace = parent?.trace ?? id
      const end = (more = {}, rest = {}) =>
        sent.push(
          span({
            trace,
            id,
            parent: parent?.id,
            name,
            start,
            end: this.now,
            attributes: { ...attributes, ...more },
            ...rest,
          }),
        )
      return { trace, id, end }
    },
    /** One request for each record, logs and spans apart. */
    requests: () => [
      ...(logs ? logRecords : []).map((one) => ({ resourceLogs: [{ resource, scopeLogs: [{ logRecords: [one] }] }] })),
      ...(spans ? sent : []).map((one) => ({
        resourceSpans: [{ resource, scopeSpans: [{ scope: { name: scope }, spans: [one] }] }],
      })),
    ],
  }
}

export function claudeCode(session, { content = false, ...signals } = {}) {
  const out = recorder('claude-code', 'com.anthropic.claude_code.tracing', signals)
  const who = { 'session.id': 'session-1', 'user.id': 'device-1', 'user.email': 'user-1@example.com' }
  const shown = (text) => (content ? text : '<REDACTED>')

  for (const [index, [prompt, ...steps]] of session.entries()) {
    const log = (name, attributes, within) =>
      out.log(name, { ...who, 'prompt.id': `prompt-${index}`, ...attributes }, within, `claude_code.${name}`)
    const open = (name, parent, attributes) => out.open(`claude_code.${name}`, parent, { ...who, ...attributes })

    function run(script, parent, agent_id) {
      for (const { calls = [], reply, modelError, purpose, afterMs = 0 } of script) {
        out.now += afterMs
        const request_id = `req_${out.id()}`
        const source = purpose ?? (agent_id ? 'agent:builtin:explorer' : 'repl_main_thread')
        const outcome = modelError
          ? { error: modelError, status_code: 400 }
          : { input_tokens: 50, cache_read_tokens: 40, cache_creation_tokens: 10, output_tokens: 20, cost_usd: 1 / 64 }
        const common = { model: 'claude-haiku-4-5', request_id, agent_id, duration_ms: 100, ...outcome }
        const chat = open('llm_request', parent, { ...common, query_source_safe: source })
        out.now += 100
        chat.end({
          stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
          'gen_ai.tool.definitions': [{ name: 'Read' }],
        })
        log(modelError ? 'api_error' : 'api_request', { ...common, query_source: source }, parent)
        if (reply)
          log('assistant_response', { request_id, agent_id, query_source: source, response: shown(reply) }, parent)
        for (const one of calls) runTool(one, parent, { request_id, agent_id, tool_use_id: `toolu_${out.id()}` })
      }
    }

    function runTool({ tool, args, result, error, askedMs = 0, rejected, inside }, parent, ids) {
      const [, mcp_server_name, mcp_tool_name] = tool.split('__')
      const tool_parameters = content && mcp_tool_name ? { mcp_server_name, mcp_tool_name } : undefined
      const named = { ...ids, tool_name: mcp_tool_name ? 'mcp_tool' : tool, tool_parameters }
      const details = content ? { full_command: args.command, file_path: args.file_path } : {}
      const call = open('tool', parent, { ...ids, tool_name: tool, ...details })
      const decision = { decision: rejected ? 'reject' : 'accept', source: askedMs ? 'user_temporary' : 'config' }
      const wait = open('tool.blocked_on_user', call, decision)
      out.now += askedMs
      wait.end()
      log('tool_decision', { ...named, ...decision }, wait)
      if (rejected) return call.end()
      const began = out.now
      const execution = open('tool.execution', call, {})
      if (inside) run(inside, execution, `agent-${out.id()}`)
      out.now += 50
      const outcome = { success: String(!error), error: error && content ? error : undefined }
      execution.end(outcome)
      const output = { name: 'tool.output', attributes: keyValues({ output: result }) }
      call.end({}, { events: content && !error ? [output] : [] })
      const tool_input = content ? args : undefined
      const tool_result_size_bytes = result && String(result.length)
      log(
        'tool_result',
        { ...named, ...outcome, tool_input, tool_result_size_bytes, duration_ms: String(out.now - began) },
        parent,
      )
    }

    const turn = open('interaction', undefined, { user_prompt: shown(prompt) })
    log('user_prompt', { prompt: shown(prompt), command_name: /^\/(\w+)/.exec(prompt)?.[1] }, turn)
    const late = steps.filter(({ afterMs, purpose }) => afterMs && purpose)
    run(steps.slice(0, steps.length - late.length), turn, undefined)
    turn.end()
    run(late, turn, undefined)
    out.now += PAUSE_MS
  }
  return out.requests()
}

export function codex(session, { content = false, ...signals } = {}) {
  const out = recorder('codex_exec', 'codex_exec', signals)
  const model = 'gpt-5-mini'

  function run([prompt, ...steps], parent, conversation) {
    const where = { 'conversation.id': conversation }
    const log = (name, attributes, within?) =>
      out.log(`codex.${name}`, { ...where, 'user.email': 'user-1@example.com', model, ...attributes }, within)
    const task = out.open('session_task.turn', parent, { 'thread.id': conversation })
    const loop = out.open('run_turn', task, { ...where, 'turn.id': `turn-${task.id}` })
    log('user_prompt', { prompt: content ? prompt : '[REDACTED]' }, loop)
    let sampling: ReturnType<typeof out.open> | undefined
    for (const { calls = [], reply, modelError, afterMs = 0 } of steps) {
      out.now += afterMs
      sampling ??= out.open('try_run_sampling_request', loop, { model })
      out.now += 100
      const status = {
        'http.response.status_code': modelError ?? 200,
        'error.message': modelError && `http ${modelError}`,
      }
      log('api_request', { endpoint: '/responses', duration_ms: '100', ...status }, sampling)
      if (modelError) continue
      const stream = out.open('receiving_stream', sampling)
      log('sse_event', { 'event.kind': 'response.created' })
      const usage = { input_tokens: 100, 'cache_read.input_tokens': 40, output_tokens: 20 }
      out
        .open('handle_responses', stream)
        .end(Object.fromEntries(Object.entries(usage).map(([key, count]) => [`gen_ai.usage.${key}`, count])))
      log('sse_event', { input_token_count: '100', cached_token_count: 40, output_token_count: '20' })
      if (reply && content)
        log(
          'agent_response',
          { response: reply, 'parent.conversation.id': conversation === 'session-1' ? undefined : 'session-1' },
          loop,
        )
      for (const { tool, args, result, error, exitCode = 0, askedMs = 0, inside } of calls) {
        const [began, ids] = [out.now, { tool_name: tool, call_id: `call_${out.id()}` }]
        const call = out.open(tool, stream, { ...where, ...ids, 'codex.tool.phase': 'dispatch' })
        out.now += askedMs
        log('tool_decision', { ...ids, decision: 'approved', source: askedMs ? 'User' : 'Config' }, call)
        if (inside) {
          const keeper = out.open('session_loop', call)
          run([args.task, ...inside], keeper, `session-of-${call.id}`)
          keeper.end({}, { endTimeUnixNano: `${T0 + out.now + PAUSE_MS}000000` })
        }
        out.now += 50
        const output = `Chunk ID: ${call.id}\nWall time: 0.${call.id} seconds\nProcess exited with code ${exitCode}\nOutput:\n${error ?? result}`
        log(
          'tool_result',
          { ...ids, arguments: args, output, success: String(!error), duration_ms: String(out.now - began) },
          call,
        )
        call.end()
      }
      stream.end()
      sampling.end()
      sampling = undefined
    }
    sampling?.end()
    loop.end()
    task.end()
  }

  for (const turn of session) {
    out.open('config/read').end()
    const root = out.open('turn/start')
    root.end()
    run(turn, root, 'session-1')
    out.now += PAUSE_MS
  }
  return out.requests()
}

/** In a terminal, a turn is one trace. Otherwise each step is. */
export function geminiCli(session, { content = false, terminal = false, ...signals } = {}) {
  const out = recorder('gemini-cli', 'gemini-cli', signals)
  const model = 'gemini-2.5-flash'
  const shown = (value) => (content ? value : undefined)
  const log = (name, attributes, within?) =>
    out.log(
      `gemini_cli.${name}`,
      { 'session.id': 'session-1', 'user.email': 'user-1@example.com', ...attributes },
      within,
    )
  const open = (name, parent, attributes = {}) =>
    out.open(name, parent, { 'gen_ai.operation.name': name, 'gen_ai.conversation.id': 'session-1', ...attributes })

  function run(steps, parent, history, ownRole) {
    for (const { calls = [], reply, modelError, purpose } of steps) {
      const role = purpose ?? ownRole
      const asked = calls.map(({ tool, args }) => ({ functionCall: { name: tool, args, id: `call_${out.id()}` } }))
      const said = { role: 'model', parts: reply ? [{ text: reply }] : asked }
      const chat = open('llm_call', parent, {
        'gen_ai.request.model': model,
        'gen_ai.tool.definitions': purpose ? [] : [{ functionDeclarations: [{ name: 'shell' }, { name: 'helper' }] }],
        'gen_ai.input.messages': shown(history),
      })
      log('api_request', { model, role, request_text: shown(history) }, chat)
      out.now += 100
      if (modelError) {
        log('api_error', { role, duration_ms: 100, status_code: modelError, error: 'No' }, chat)
        chat.end({}, { error: 'No' })
        continue
      }
      const usage = {
        input_token_count: 100,
        cached_content_token_count: 40,
        output_token_count: 15,
        thoughts_token_count: 5,
      }
      const response_text = shown([{ candidates: [{ content: said }] }])
      log('api_response', { role, duration_ms: 100, finish_reasons: ['stop'], response_text, ...usage }, parent)
      chat.end({
        'gen_ai.usage.input_tokens': 100,
        'gen_ai.usage.cache_read.input_tokens': 40,
        'gen_ai.usage.output_tokens': 20,
        'gen_ai.output.messages': shown([said]),
      })
      if (purpose) continue
      history.push(said)
      const parts = calls.map((one, index) => runTool(one, asked[index].functionCall.id, parent))
      if (parts.length > 0) history.push({ role: 'user', parts })
    }
  }

  function runTool({ tool, args, result, error, exitCode, askedMs = 0, rejected, inside }, callId, parent) {
    const [began, batch] = [out.now, open('schedule_tool_calls', parent)]
    const output = `Output: ${result || '(empty)'}${exitCode ? `\nExit Code: ${exitCode}` : ''}\nProcess Group PGID: ${batch.id}`
    const part = { functionResponse: { id: callId, name: tool, response: error ? { error } : { output } } }
    out.now += askedMs
    if (!rejected) {
      const call = open('tool_call', batch, { 'gen_ai.tool.name': tool })
      if (inside) {
        const agent = open('agent_call', call)
        run(inside, agent, [{ role: 'user', parts: [{ text: args.task }] }], 'subagent')
        agent.end()
      }
      out.now += 50
      const outcome = { status: error ? 'error' : 'success', response: { responseParts: [part] } }
      call.end({
        'gen_ai.input.messages': shown({ callId, name: tool, args }),
        'gen_ai.output.messages': shown(outcome),
      })
    }
    const outcome = { success: !error && !rejected, decision: rejected ? 'reject' : 'accept', error }
    log(
      'tool_call',
      { function_name: tool, function_args: shown(args), duration_ms: out.now - began, ...outcome },
      batch,
    )
    batch.end()
    return part
  }

  const history = []
  for (const [prompt, ...steps] of session) {
    const root = terminal ? open('user_prompt', undefined) : undefined
    if (!prompt.startsWith('/')) log('user_prompt', { prompt: shown(prompt) }, root)
    history.push({ role: 'user', parts: [{ text: prompt }] })
    run(steps, root, history, 'main')
    root?.end()
    out.now += PAUSE_MS
  }
  return out.requests()
}

const checking = {
  rules: BUILTIN_RULES,
  resolve: createResolver(parseConfig({})),
  history: { samples: async () => [] },
  onRuleError: (_, error) => {
    throw error
  },
}

/** The agent turns in these requests, each with the ids of the rules that find something in it. */
export async function turnsIn(requests, { quiet = false } = {}) {
  const traces = groupBy(
    requests.flatMap((one) => readRequest(one).spans),
    ({ traceId }) => traceId,
  )
  const places = placeThreads([...traces.values()].flatMap((records) => tieToThread(records) ?? []))
  const turns = [...groupBy([...traces.keys()], (id) => places.get(id)?.turnId ?? id)]
    .map(([turnId, ids]) => [turnId, ...ids.filter((id) => id !== turnId)].flatMap((id) => traces.get(id)))
    .map((spans) => assembleTurn({ spans, quiet }, createPricer({})))
    .filter(({ isAgent }) => isAgent)
    .sort((a, b) => a.startTime - b.startTime)
  return Promise.all(
    turns.map(async (turn) => {
      const findings = await checkTurns([turn], checking)
      return { ...turn, findings, rules: findings.map(({ rule }) => rule).sort() }
    }),
  )
}
