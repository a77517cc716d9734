"""Other ways to use the rootless OpenAI client. Takes a way, and then each conversation's questions as JSON."""

import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from typing import Any

from openai import omit
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import Response

import model
import shop
from openai_client import Conversation, client, describe, run_tool


class Streamed(Conversation):
    def ask_model(self) -> ChatCompletionMessage:
        state = ChatCompletionStreamState()
        for chunk in client.chat.completions.create(
            model=model.NAME,
            messages=self.messages,
            tools=self.tools,
            stream=True,
            stream_options={"include_usage": True},
        ):
            state.handle_chunk(chunk)
        return state.get_final_completion().choices[0].message


class OnResponses:
    """Sends the whole conversation each time, or else has the provider keep it."""

    def __init__(self, *, stream: bool = False, is_kept: bool = False) -> None:
        self.stream = stream
        self.is_kept = is_kept
        self.items: list[Any] = []
        self.previous_id: str | None = None

    def answer(self, question: str) -> str:
        self.items.append({"role": "user", "content": question})
        while True:
            response = self.ask_model()
            if self.is_kept:
                self.items, self.previous_id = [], response.id
            else:
                self.items += response.output
            calls = [item for item in response.output if item.type == "function_call"]
            if not calls:
                return response.output_text
            for call in calls:
                output = run_tool(call.name, call.arguments)
                self.items.append({"type": "function_call_output", "call_id": call.call_id, "output": output})

    def ask_model(self) -> Response:
        tools: list[Any] = [{"type": "function", **describe(tool)["function"]} for tool in shop.TOOLS]
        reply = client.responses.create(
            model=model.NAME,
            instructions=shop.INSTRUCTIONS,
            input=self.items,
            tools=tools,
            previous_response_id=self.previous_id or omit,
            stream=self.stream,
        )
        if isinstance(reply, Response):
            return reply
        [response] = [event.response for event in reply if event.type == "response.completed"]
        return response


WAYS: dict[str, Callable[[], Conversation | OnResponses]] = {
    "chat": Conversation,
    "chat-streamed": Streamed,
    "responses": OnResponses,
    "responses-streamed": lambda: OnResponses(stream=True),
    "responses-kept": lambda: OnResponses(is_kept=True),
}

way, visits = sys.argv[1], [json.loads(argument) for argument in sys.argv[2:]]
in_step = Barrier(len(visits), timeout=30)


def hold(questions: list[str]) -> None:
    conversation = WAYS[way]()

    def answer(question: str) -> str:
        in_step.wait()
        return conversation.answer(question)

    shop.visit(answer, questions)


with ThreadPoolExecutor(len(visits)) as pool:
    list(pool.map(hold, visits))
