"""A hand-written loop around the OpenAI client, traced by OpenInference.

There is no root span and no session id, so each model call is a trace of its own.
Tracehound joins the calls into turns and a session by their messages.
"""

import inspect
import json
from collections.abc import Callable
from typing import cast

from openai import OpenAI
from openai.types.chat import ChatCompletionFunctionToolParam, ChatCompletionMessage, ChatCompletionMessageParam
from openinference.instrumentation.openai import OpenAIInstrumentor

import model
import shop
from tracing import start_tracing

OpenAIInstrumentor().instrument(tracer_provider=start_tracing("shop-openai-client"))

client = OpenAI(base_url=model.BASE_URL, api_key=model.API_KEY)


def describe(tool: Callable[..., str]) -> ChatCompletionFunctionToolParam:
    names = list(inspect.signature(tool).parameters)
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": names}
    return {
        "type": "function",
        "function": {"name": tool.__name__, "description": tool.__doc__ or "", "parameters": dict(schema)},
    }


def run_tool(name: str, arguments: str) -> str:
    tools = {tool.__name__: tool for tool in shop.TOOLS}
    try:
        return tools[name](**json.loads(arguments))
    except shop.ShopError as error:
        # Tools have no spans here, so only the result can say that a call failed.
        return f"Error: {error}"


class Conversation:
    def __init__(self) -> None:
        self.tools = [describe(tool) for tool in shop.TOOLS]
        self.messages: list[ChatCompletionMessageParam] = [{"role": "system", "content": shop.INSTRUCTIONS}]

    def answer(self, question: str) -> str:
        self.messages.append({"role": "user", "content": question})
        while True:
            reply = self.ask_model()
            self.messages.append(cast(ChatCompletionMessageParam, reply.to_dict()))
            calls = [call for call in reply.tool_calls or [] if call.type == "function"]
            if not calls:
                return reply.content or ""
            for call in calls:
                result = run_tool(call.function.name, call.function.arguments)
                self.messages.append({"role": "tool", "tool_call_id": call.id, "content": result})

    def ask_model(self) -> ChatCompletionMessage:
        completion = client.chat.completions.create(model=model.NAME, messages=self.messages, tools=self.tools)
        return completion.choices[0].message


if __name__ == "__main__":
    shop.visit(Conversation().answer)
