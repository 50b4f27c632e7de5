"""Sampling, testing, scoring, comparing and plotting."""

from satsuma.evaluation import plots, scoring, testing

__all__ = ["plots", "scoring", "testing"]
