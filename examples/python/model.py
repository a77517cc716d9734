"""Which model the agents ask. By default it is the scripted one, which needs no key."""

import os

SCRIPTED_PORT = 8399

# These are not the OPENAI_ variables, so that a key in your shell is never spent by accident.
BASE_URL = os.getenv("MODEL_BASE_URL", f"http://127.0.0.1:{SCRIPTED_PORT}/v1")
API_KEY = os.getenv("MODEL_API_KEY", "dummy")
NAME = os.getenv("MODEL_NAME", "gpt-5.4-mini")
