"""Grids of words and numbers, as the prompt, Jupyter, pandas, Markdown and LaTeX show them."""

from satsuma.display.grid import Cell as Cell
from satsuma.display.grid import Figure as Figure
from satsuma.display.grid import Grid as Grid
from satsuma.display.grid import counted as counted
from satsuma.display.grid import figure as figure
from satsuma.display.printable import Printable as Printable
from satsuma.display.screen import as_text as as_text
from satsuma.display.text import quoted as quoted
from satsuma.display.text import shorten as shorten
from satsuma.display.text import shorten_apart as shorten_apart
