"""Names that tell learners apart, by the settings in which they differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TypeAlias

from satsuma.data import Table
from satsuma.protocol import LearnerLike, as_learner, name_of, setting_paths, source_of

#: One learner, a list of them, or a dict by name.
Learners: TypeAlias = LearnerLike | Iterable[LearnerLike] | Mapping[str, LearnerLike]

# A setting that takes more characters would crowd the scores out of their table.
_LONGEST_SETTING = 40


def distinct_names(names: list[str]) -> list[str]:
    """The names, numbered where they repeat."""
    counts = Counter(names)
    seen = Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} #{seen[name]}" if counts[name] > 1 else name)
    return numbered


def named_learners(learners: Learners) -> dict[str, LearnerLike]:
    """The learners by distinct names."""
    if isinstance(learners, Table):
        raise TypeError("The table is in the wrong place. Give the learners first.")
    if isinstance(learners, Mapping):
        chosen = [as_learner(learner) for learner in learners.values()]
        names = [str(name) for name in learners]
    else:
        if not isinstance(learners, Iterable) or isinstance(learners, str):
            learners = [learners]
        chosen = [as_learner(learner) for learner in learners]
        names = _told_apart(chosen)
    if not chosen:
        raise ValueError("There are no learners to test. Give a list of at least one.")
    return dict(zip(distinct_names(names), chosen))


def _told_apart(learners: list[LearnerLike]) -> list[str]:
    """The learners' names, with settings where a name alone is not enough: `naive (m=2)`.

    The settings are tried in turn, the outermost first. Learners that still have the same name
    and added settings *tie*, and they add the next setting if they differ in it.
    """
    names = [name_of(x.func if isinstance(x, partial) else x) for x in learners]
    settings = [_settings(x) if names.count(name) > 1 else {} for x, name in zip(learners, names)]
    added: list[list[str]] = [[] for _ in learners]
    all_paths = dict.fromkeys(path for own in settings for path in own)
    for path in sorted(all_paths, key=_depth):
        for tied in _ties(names, added):
            texts = [settings[at].get(path, "") for at in tied]
            if len(set(texts)) == 1 or max(map(len, texts)) > _LONGEST_SETTING:
                continue
            for at, text in zip(tied, texts):
                if text not in ("", names[at]):
                    added[at].append(text)
    return [f"{name} ({', '.join(own)})" if own else name for name, own in zip(names, added)]


def _ties(names: list[str], added: list[list[str]]) -> list[list[int]]:
    """The learners' positions, in lists of those that have the same name and settings so far."""
    ties = defaultdict(list)
    for at, name in enumerate(names):
        ties[(name, *added[at])].append(at)
    return list(ties.values())


def _depth(path: str) -> int:
    """How far inside a learner a setting lies: 0 for `m`, and 1 for `learner__m`."""
    return path.count("__")


def _settings(learner: LearnerLike) -> dict[str, str]:
    """Each setting in words, by its path. An inner learner or estimator goes by its name."""
    values = learner.keywords if isinstance(learner, partial) else setting_paths(learner)
    texts = {"__class": type(learner).__name__}  # its class is tried as an inner setting would be
    outer_settings = set()
    for path in sorted(values, key=_depth):
        value = values[path]
        setting = path.split("__")[-1]
        if callable(value) or hasattr(value, "get_params"):
            texts[path] = name_of(value)
        elif setting != "name":
            label = path.replace("__", ".") if setting in outer_settings else setting
            texts[path] = f"{label}={source_of(value)}"
        outer_settings.add(setting)
    return texts
