"""Readers and writers, which give and take a list of `Column`s and know nothing of tables.

`formats` picks the reader, which delivers a `Source` of raw columns. `assembly` gives each its
role, `kinds` decides what it holds, and `roles` has the guesses that set a column aside.
"""

from satsuma.files.dates import AmbiguousDates as AmbiguousDates
from satsuma.files.dates import ranks_in_time as ranks_in_time
from satsuma.files.dates import read_times as read_times
from satsuma.files.formats import read_columns as read_columns
from satsuma.files.formats import write_columns as write_columns
from satsuma.files.frames import to_frame as to_frame
from satsuma.files.groups import GroupGuess as GroupGuess
from satsuma.files.source import Column as Column
