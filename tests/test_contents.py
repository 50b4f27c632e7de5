"""All that looks inside objects sees the same parts."""

import collections
import functools
import re
import threading

import attrs
import numpy as np
import pytest

from satsuma.comparison.fingerprint import Fingerprint
from satsuma.contents import all_parts, content_key, is_atom


class Plain:
    def __init__(self, part):
        self.part = part


@attrs.define
class Slotted:
    part: object


def in_an_array(part):
    array = np.empty(1, object)
    array[0] = part
    return array


HOLDERS = [
    *(Plain, Slotted, in_an_array),
    *(lambda part: [part], lambda part: (0, (part,)), lambda part: {"key": part}),
    lambda part: collections.OrderedDict(key=part),
]


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_part_is_found_whatever_holds_it(holder):
    part = np.zeros(2)
    assert any(found is part for found in all_parts(holder(part), is_atom))


@pytest.mark.parametrize("key", [content_key, lambda thing: Fingerprint(thing).digest])
@pytest.mark.parametrize(
    "holder", [*HOLDERS, functools.partial(functools.partial, max), lambda x: re.compile(str(x))]
)
def test_keys_are_equal_just_when_the_parts_are(holder, key):
    first, same, other = (key(holder(np.arange(size))) for size in (2, 2, 3))
    assert first == same
    assert first != other


def test_a_cycle_is_followed_once():
    thing = Plain([])
    thing.part.append(thing)
    assert len(all_parts(thing, is_atom)) == 2
    assert content_key(thing) == content_key(thing)


def test_what_cannot_be_copied_stands_for_itself():
    locks = threading.Lock(), threading.Lock()
    assert content_key(locks[0]) == content_key(locks[0]) != content_key(locks[1])
