"""Replies in the format of OpenAI's Responses API."""

import time

from .script import Json, Reply, new_id, reply_to

# The conversation up to each response, for `previous_response_id`.
histories: dict[str, list[Json]] = {}


def respond(request: Json) -> tuple[Reply, Json | list[Json]]:
    """Gives a body, or the events of a stream."""
    news = request["input"] if isinstance(request["input"], list) else [{"role": "user", "content": request["input"]}]
    history = histories.get(request.get("previous_response_id", ""), []) + news
    reply = reply_to(history)
    item = item_of(reply)
    response: Json = {
        "id": new_id("resp"),
        "object": "response",
        "created_at": int(time.time()),
        "status": "completed",
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        **{key: request.get(key) for key in ("model", "instructions", "previous_response_id")},
        "tools": request.get("tools", []),
        "output": [item],
        "usage": {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cached_tokens": reply.cached_tokens, "cache_write_tokens": 0},
            "output_tokens": reply.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }
    histories[response["id"]] = [*history, item]
    if not request.get("stream"):
        return reply, response

    events: list[Json] = [
        {"type": "response.created", "response": {**response, "status": "in_progress", "output": [], "usage": None}},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]
    return reply, [{**event, "sequence_number": number} for number, event in enumerate(events)]


def item_of(reply: Reply) -> Json:
    if call := reply.call:
        function = {"call_id": call.id, "name": call.tool, "arguments": call.arguments}
        return {"type": "function_call", "id": new_id("fc"), "status": "completed", **function}
    content: list[Json] = [{"type": "output_text", "text": reply.text, "annotations": []}]
    return {"type": "message", "id": new_id("msg"), "status": "completed", "role": "assistant", "content": content}
