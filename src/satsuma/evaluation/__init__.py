"""Sampling, testing, scoring, comparing and plotting."""

from satsuma.evaluation import scoring, testing

__all__ = ["scoring", "testing"]
