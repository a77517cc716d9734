"""Replies in the format of OpenAI's Chat Completions API."""

import time

from .script import Json, Reply, new_id, reply_to


def respond(request: Json) -> tuple[Reply, Json | list[Json]]:
    """Gives a body, or the events of a stream."""
    reply = reply_to(request["messages"])
    head = {"id": new_id("chatcmpl"), "created": int(time.time()), "model": request["model"]}
    message: Json = {"role": "assistant", "content": reply.text}
    if call := reply.call:
        function = {"name": call.tool, "arguments": call.arguments}
        message["tool_calls"] = [{"id": call.id, "type": "function", "function": function}]
    end = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    usage = {
        "prompt_tokens": reply.input_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
        "completion_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
    }
    if not request.get("stream"):
        return reply, {**head, "object": "chat.completion", "choices": [{**end, "message": message}], "usage": usage}

    chunks: list[Json] = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas_of(reply)]
    chunks.append({"choices": [{**end, "delta": {}}]})
    if request.get("stream_options", {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    return reply, [{**head, "object": "chat.completion.chunk", **chunk} for chunk in chunks]


def deltas_of(reply: Reply) -> list[Json]:
    if not reply.call:
        return [{"role": "assistant", "content": ""}, *({"content": piece} for piece in halves(reply.text or ""))]
    opening = {"index": 0, "id": reply.call.id, "type": "function", "function": {"name": reply.call.tool}}
    rest = [{"index": 0, "function": {"arguments": piece}} for piece in halves(reply.call.arguments)]
    return [{"role": "assistant", "tool_calls": [opening]}, *({"tool_calls": [piece]} for piece in rest)]


def halves(text: str) -> list[str]:
    return [text[: len(text) // 2], text[len(text) // 2 :]]
