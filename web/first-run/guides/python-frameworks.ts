export interface Framework {
  id: string
  name: string
  packages: string
  /** Whose `TracerProvider` it uses. OpenInference's allows the many attributes that its messages take. */
  providerFrom: 'openinference.instrumentation' | 'opentelemetry.sdk.trace'
  imports: string
  instrument: string
  note: string
  /** The variable with the model's key. */
  key: string
  agent: string
}

/** With no lower bound, pip may settle for an old one that fails on import. */
const INSTRUMENTATION = '"opentelemetry-instrumentation>=0.50b0"'

const OWN_LOOP = '`@tracer.agent` makes one turn of the calls inside it, and `@tracer.tool` times a tool.'

const TOOL = `def get_weather(city: str) -> str:
    """Tells the weather in a city."""
    return f"Sunny in {city}"`

export const OPENAI: Framework = {
  id: 'openai',
  name: 'OpenAI SDK',
  packages: `openai openinference-instrumentation-openai ${INSTRUMENTATION}`,
  providerFrom: 'openinference.instrumentation',
  imports: 'from openinference.instrumentation.openai import OpenAIInstrumentor',
  instrument: `OpenAIInstrumentor().instrument(tracer_provider=provider)
tracer = provider.get_tracer("my-agent")`,
  note: OWN_LOOP,
  key: 'OPENAI_API_KEY',
  agent: `from tracing import tracer
import json
from typing import Any
from openai import OpenAI
from openinference.instrumentation import using_session

@tracer.tool
${TOOL}

@tracer.agent
def answer(question: str) -> str:
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    tools: list[Any] = [{"type": "function", "name": "get_weather", "parameters": schema}]
    items: list[Any] = [{"role": "user", "content": question}]
    while True:
        reply = OpenAI().responses.create(model="gpt-5.4-mini", input=items, tools=tools)
        calls = [item for item in reply.output if item.type == "function_call"]
        if not calls:
            return reply.output_text
        items += reply.output
        for call in calls:
            output = get_weather(**json.loads(call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": output})

with using_session("chat-1"):  # Turns with one id make a session.
    print(answer("What is the weather in Oslo?"))`,
}

export const ANTHROPIC: Framework = {
  id: 'anthropic',
  name: 'Anthropic SDK',
  packages: 'anthropic openinference-instrumentation',
  providerFrom: 'openinference.instrumentation',
  imports: 'from opentelemetry.trace import set_tracer_provider',
  instrument: `set_tracer_provider(provider)  # The Anthropic SDK traces its own calls.
tracer = provider.get_tracer("my-agent")`,
  note: OWN_LOOP,
  key: 'ANTHROPIC_API_KEY',
  agent: `from tracing import tracer
from typing import Any
from anthropic import Anthropic
from openinference.instrumentation import using_session

client = Anthropic(open_telemetry={"traces": {"content_mode": "content"}})  # Records messages.

@tracer.tool
${TOOL}

@tracer.agent
def answer(question: str) -> str:
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    tools: list[Any] = [{"name": "get_weather", "input_schema": schema}]
    messages: list[Any] = [{"role": "user", "content": question}]
    while True:
        reply = client.messages.create(
            model="claude-sonnet-5", max_tokens=1024, messages=messages, tools=tools
        )
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": get_weather(**block.input)}
            for block in reply.content if block.type == "tool_use"
        ]
        if not results:
            return "".join(block.text for block in reply.content if block.type == "text")
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": results})

with using_session("chat-1"):  # Turns with one id make a session.
    print(answer("What is the weather in Oslo?"))`,
}

export const LANGGRAPH: Framework = {
  id: 'langgraph',
  name: 'LangGraph',
  packages: `langchain langchain-openai openinference-instrumentation-langchain ${INSTRUMENTATION}`,
  providerFrom: 'openinference.instrumentation',
  imports: 'from openinference.instrumentation.langchain import LangChainInstrumentor',
  instrument: 'LangChainInstrumentor().instrument(tracer_provider=provider)',
  note: 'Each `invoke` of a graph or a LangChain agent is a turn.',
  key: 'OPENAI_API_KEY',
  agent: `import tracing
from langchain.agents import create_agent

${TOOL}

agent = create_agent("openai:gpt-5.4-mini", tools=[get_weather])
result = agent.invoke(
    {"messages": [{"role": "user", "content": "What is the weather in Oslo?"}]},
    {"configurable": {"thread_id": "chat-1"}},  # Turns with one id make a session.
)
print(result["messages"][-1].text)`,
}

export const OPENAI_AGENTS: Framework = {
  id: 'openai-agents',
  name: 'OpenAI Agents SDK',
  packages: `openai-agents openinference-instrumentation-openai-agents ${INSTRUMENTATION}`,
  providerFrom: 'openinference.instrumentation',
  imports: 'from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor',
  instrument: `# This replaces the SDK's own export of traces to OpenAI.
OpenAIAgentsInstrumentor().instrument(tracer_provider=provider, exclusive_processor=True)`,
  note: 'Each run is a turn.',
  key: 'OPENAI_API_KEY',
  agent: `import tracing
from agents import Agent, Runner, function_tool
from openinference.instrumentation import using_session

@function_tool
${TOOL}

agent = Agent(name="Assistant", model="gpt-5.4-mini", tools=[get_weather])
with using_session("chat-1"):  # Turns with one id make a session.
    print(Runner.run_sync(agent, "What is the weather in Oslo?").final_output)`,
}

export const PYDANTIC_AI: Framework = {
  id: 'pydantic-ai',
  name: 'Pydantic AI',
  packages: '"pydantic-ai-slim[openai]"',
  providerFrom: 'opentelemetry.sdk.trace',
  imports: 'from pydantic_ai import Agent, InstrumentationSettings',
  instrument: 'Agent.instrument_all(InstrumentationSettings(tracer_provider=provider))',
  note: 'Each run is a turn.',
  key: 'OPENAI_API_KEY',
  agent: `import tracing
from pydantic_ai import Agent

${TOOL}

agent = Agent("openai:gpt-5.4-mini", tools=[get_weather])
result = agent.run_sync(
    "What is the weather in Oslo?",
    conversation_id="chat-1",  # Turns with one id make a session.
)
print(result.output)`,
}
