"""Learners for a continuous class."""

from satsuma.regression import linear, mean

__all__ = ["linear", "mean"]
