"""`check_learner`: tests any learner against the laws that all learners keep."""

from satsuma.checking.check import check_learner

__all__ = ["check_learner"]
