"""Names that tell learners apart, by the settings in which they differ."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TypeAlias

from satsuma.data import Table
from satsuma.protocol import LearnerLike, as_learner, name_of, setting_paths, source_of

#: One learner, a list of them, or a dict by name.
Learners: TypeAlias = LearnerLike | Iterable[LearnerLike] | Mapping[str, LearnerLike]

_LONGEST_SETTING = 40


def distinct_names(names: list[str]) -> list[str]:
    """The names, numbered where they repeat."""
    counts, seen = Counter(names), Counter[str]()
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
        chosen, names = [as_learner(x) for x in learners.values()], list(map(str, learners))
    else:
        if not isinstance(learners, Iterable) or isinstance(learners, str):
            learners = [learners]
        chosen = [as_learner(learner) for learner in learners]
        names = _told_apart(chosen)
    if not chosen:
        raise ValueError("There are no learners to test. Give a list of at least one.")
    return dict(zip(distinct_names(names), chosen))


def _told_apart(learners: list[LearnerLike]) -> list[str]:
    """Learners of one name add settings to it, the outermost first, for as long as they tie."""
    words = [[name_of(x.func if isinstance(x, partial) else x)] for x in learners]
    settings = [_settings(x) if words.count(own) > 1 else {} for x, own in zip(learners, words)]
    paths = dict.fromkeys(path for each in settings for path in each)
    for path in sorted(paths, key=lambda path: path.count("__")):
        ties: dict[tuple[str, ...], dict[int, str]] = {}
        for at, each in enumerate(settings):
            ties.setdefault(tuple(words[at]), {})[at] = each.get(path, "")
        for texts in ties.values():
            if len(set(texts.values())) > 1 and max(map(len, texts.values())) <= _LONGEST_SETTING:
                for at, text in texts.items():
                    words[at] += [] if text in ("", words[at][0]) else [text]
    return [f"{name} ({', '.join(added)})" if added else name for name, *added in words]


def _settings(learner: LearnerLike) -> dict[str, str]:
    """Each setting in words, by its path. An inner learner or estimator goes by its name."""
    paths = learner.keywords if isinstance(learner, partial) else setting_paths(learner)
    texts, taken = {"__class": type(learner).__name__}, set()
    for path in sorted(paths, key=lambda path: path.count("__")):
        value, setting = paths[path], path.split("__")[-1]
        label = path.replace("__", ".") if setting in taken else setting
        taken.add(setting)
        if callable(value) or hasattr(value, "get_params"):
            texts[path] = name_of(value)
        elif setting != "name":
            texts[path] = f"{label}={source_of(value)}"
    return texts
