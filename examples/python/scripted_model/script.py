"""What the model says, in no wire format."""

import json
import re
import secrets
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    arguments: str


@dataclass(frozen=True)
class Reply:
    question: str
    text: str | None
    call: Call | None
    input_tokens: int
    cached_tokens: int
    output_tokens: int


def plan(question: str) -> tuple[list[tuple[str, Json]], str]:
    """The calls that a question gets, and then the answer, whatever the tools have said."""
    if match := re.fullmatch(r"Where is order (\d+)\?", question):
        return [("get_order", {"order_id": match[1]})], f"Order {match[1]} has shipped."
    if match := re.fullmatch(r"Find (.+)", question):
        return [("search_products", {"query": match[1]})] * 5, "I found nothing."
    if match := re.fullmatch(r"Refund order (\d+)", question):
        return [("refund", {"order_id": match[1]})] * 3, "Your refund is done."
    return [], "How can I help?"


def reply_to(history: list[Json]) -> Reply:
    """Takes the messages of Chat Completions or the items of the Responses API."""
    asked_at = max(index for index, item in enumerate(history) if item.get("role") == "user")
    content = history[asked_at]["content"]
    question = content if isinstance(content, str) else "".join(part["text"] for part in content)
    results = sum(item.get("role") == "tool" or "output" in item for item in history[asked_at:])
    calls, answer = plan(question)
    prompt, cached = count_tokens(history), count_tokens(history[:-1])
    if results >= len(calls):
        return Reply(question, answer, None, prompt, cached, count_tokens(answer))
    tool, arguments = calls[results]
    call = Call(new_id("call"), tool, json.dumps(arguments))
    return Reply(question, None, call, prompt, cached, count_tokens(calls[results]))


def count_tokens(value: object) -> int:
    return len(json.dumps(value)) // 4


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"
