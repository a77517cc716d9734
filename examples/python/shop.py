"""The shop's tools, and one customer's visit."""

import logging
from collections.abc import Callable, Iterable

INSTRUCTIONS = "You are a shop assistant."
SESSION_ID = "visit-1"
QUESTIONS = ("Where is order 1001?", "Find red shoes", "Refund order 1002")

log = logging.getLogger("shop")


class ShopError(Exception):
    """A failure that the model should hear of."""


def get_order(order_id: str) -> str:
    """Tells where an order is."""
    log.info("tool get_order(%s) worked", order_id)
    return f"Order {order_id}: shipped"


def search_products(query: str) -> str:
    """Searches the catalogue."""
    log.info("tool search_products(%s) worked", query)
    return "No products match."


def refund(order_id: str) -> str:
    """Pays an order back."""
    log.info("tool refund(%s) failed", order_id)
    raise ShopError("payment gateway timeout")


TOOLS: list[Callable[..., str]] = [get_order, search_products, refund]


def visit(answer: Callable[[str], str], questions: Iterable[str] = QUESTIONS) -> None:
    """Puts the customer's questions to an agent, one turn each."""
    logging.basicConfig(format="%(name)s: %(message)s")
    log.setLevel(logging.INFO)
    for question in questions:
        log.info("customer: %s", question)
        log.info("assistant: %s", answer(question))
