"""An agent of the OpenAI Agents SDK, on the Responses API, traced by OpenInference. Each run is a turn."""

from agents import Agent, OpenAIResponsesModel, RunContextWrapper, Runner, SQLiteSession, function_tool
from openai import AsyncOpenAI
from openinference.instrumentation import using_session
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

import model
import shop
from tracing import start_tracing

# `exclusive_processor` replaces the SDK's own upload of traces to OpenAI.
OpenAIAgentsInstrumentor().instrument(tracer_provider=start_tracing("shop-agents-sdk"), exclusive_processor=True)


def tell_failure(context: RunContextWrapper[None], error: Exception) -> str:
    """Without a function of its own, the SDK hides the cause from the model and from the trace."""
    return f"Error: {error}"


agent = Agent(
    name="Shop assistant",
    instructions=shop.INSTRUCTIONS,
    model=OpenAIResponsesModel(model.NAME, AsyncOpenAI(base_url=model.BASE_URL, api_key=model.API_KEY)),
    tools=[function_tool(tool, failure_error_function=tell_failure) for tool in shop.TOOLS],
)
history = SQLiteSession(shop.SESSION_ID)


def answer(question: str) -> str:
    with using_session(shop.SESSION_ID):
        return str(Runner.run_sync(agent, question, session=history).final_output)


if __name__ == "__main__":
    shop.visit(answer)
