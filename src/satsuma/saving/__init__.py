"""Model files: a zip with a JSON manifest and `.npy` arrays, which runs no code when loaded."""

from satsuma.saving.archive import load as load
from satsuma.saving.archive import save as save
