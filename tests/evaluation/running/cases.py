"""An error that pickle cannot carry by itself."""

import threading


class TooFew(ValueError):
    def __init__(self, needed, found):
        super().__init__(f"needs {needed} rows, found {found}")
        self.needed, self.lock = needed, threading.Lock()
