"""How good the stored predictions are, and how sure that is.

Start with `answers.py`, which has what a score reads, and `base.py`, which says what a score is.
`confusion.py` and `auc.py` define scores. `bootstrap.py` gives any score its standard error.
"""
