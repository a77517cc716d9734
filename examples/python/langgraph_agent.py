"""A LangGraph agent, traced by OpenInference. Each `invoke` is a turn, and the thread is the session."""

import langsmith
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from openinference.instrumentation.langchain import LangChainInstrumentor
from pydantic import SecretStr

import model
import shop
from tracing import start_tracing

langsmith.configure(enabled=False)
LangChainInstrumentor().instrument(tracer_provider=start_tracing("shop-langgraph"))

chat = ChatOpenAI(model=model.NAME, base_url=model.BASE_URL, api_key=SecretStr(model.API_KEY)).bind_tools(shop.TOOLS)


def ask_model(state: MessagesState) -> dict[str, list[BaseMessage]]:
    return {"messages": [chat.invoke([SystemMessage(shop.INSTRUCTIONS), *state["messages"]])]}


graph = (
    StateGraph(MessagesState)
    .add_node("model", ask_model)
    .add_node("tools", ToolNode(shop.TOOLS, handle_tool_errors=shop.ShopError))
    .add_edge(START, "model")
    .add_conditional_edges("model", tools_condition)
    .add_edge("tools", "model")
    .compile(name="Shop assistant", checkpointer=InMemorySaver())
)


def answer(question: str) -> str:
    state = graph.invoke({"messages": [HumanMessage(question)]}, {"configurable": {"thread_id": shop.SESSION_ID}})
    return str(state["messages"][-1].text)


if __name__ == "__main__":
    shop.visit(answer)
