"""The laws. Each one's docstring states it, and is what a user reads when it is broken."""
