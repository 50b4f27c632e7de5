"""Asks any trained model what it relies on."""

from satsuma.inspection.importance import permutation_importance as permutation_importance
