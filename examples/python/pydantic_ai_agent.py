"""A Pydantic AI agent, which traces itself. Each run is a turn, and the conversation is the session."""

from pydantic_ai import Agent, InstrumentationSettings, ModelMessage, ToolFailed
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

import model
import shop
from tracing import start_tracing

# Spans go to this provider alone. Logfire is neither installed nor configured.
Agent.instrument_all(InstrumentationSettings(tracer_provider=start_tracing("shop-pydantic-ai")))

agent = Agent(
    OpenAIChatModel(model.NAME, provider=OpenAIProvider(base_url=model.BASE_URL, api_key=model.API_KEY)),
    name="Shop assistant",
    instructions=shop.INSTRUCTIONS,
    tools=[shop.get_order, shop.search_products],
)
history: list[ModelMessage] = []


@agent.tool_plain
def refund(order_id: str) -> str:
    """Pays an order back."""
    try:
        return shop.refund(order_id)
    except shop.ShopError as error:
        # Any other exception would end the run.
        raise ToolFailed(str(error)) from error


def answer(question: str) -> str:
    result = agent.run_sync(question, message_history=history, conversation_id=shop.SESSION_ID)
    history.extend(result.new_messages())
    return result.output


if __name__ == "__main__":
    shop.visit(answer)
