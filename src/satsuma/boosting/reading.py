"""Turning the nested dicts of LightGBM's `dump_model()` into `Trees`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from satsuma.arrays import Array
from satsuma.boosting.coding import Coding
from satsuma.boosting.growing import Booster
from satsuma.boosting.questions import BITS_IN_A_BYTE, LEFT, RIGHT, UNDECIDED, Cuts, LabelSets
from satsuma.boosting.trees import TRUNK, Trees, branches_of
from satsuma.data import Domain, Variable

Node: TypeAlias = dict[str, Any]


class Question(NamedTuple):
    """What a split asks. Those with a cut sort before those with a set."""

    is_of_labels: bool
    #: The column of LightGBM's matrix.
    column: int
    #: A cut; or the codes that go to the left, as in "0||3||4".
    threshold: Any
    if_unknown: int


class Split(NamedTuple):
    """One split. Its last three fields are as in `Trees`."""

    question: Question
    #: By how much it lowered the loss in training.
    gain: float
    branch: int
    right_share: float
    step: float


def read_trees(
    boosters: Sequence[Booster], rounds: int, coding: Coding, domain: Domain
) -> tuple[Trees, dict[str, float]]:
    """The trees of so many rounds; and by the name of a feature, the gain of its splits."""
    leftmost = np.array([booster.start for booster in boosters])
    scores = leftmost.shape[1]
    splits: list[Split] = []
    # For each split: its number in its tree, the sum that the tree belongs to, and the round.
    places: list[tuple[int, int, int]] = []
    for at, booster in enumerate(boosters):
        for number, root in enumerate(booster.trees(rounds)):
            round_, score = divmod(number, scores)
            tree_splits: dict[int, Split] = {}
            leftmost_answer = _collect_splits(root, TRUNK, tree_splits)
            leftmost[at, score] += leftmost_answer
            splits += tree_splits.values()
            places += [(place, at * scores + score, round_) for place in tree_splits]

    split_numbers, sum_numbers, round_numbers = np.array(places, np.intp).reshape(-1, 3).T
    most_splits = split_numbers.max(initial=-1) + 1

    def laid_out(values: Iterable[float], dtype: type) -> Array:
        """A value for each split, as splits by sums by rounds."""
        array: Array = np.zeros((most_splits, leftmost.size, rounds), dtype)
        array[split_numbers, sum_numbers, round_numbers] = np.fromiter(values, dtype)
        return array

    questions = sorted({split.question for split in splits})
    positions = {question: at for at, question in enumerate(questions)}
    trees = Trees(
        _cuts([x for x in questions if not x.is_of_labels], coding, domain),
        _label_sets([x for x in questions if x.is_of_labels], coding, domain),
        leftmost,
        question=laid_out((positions[x.question] for x in splits), np.intp),
        branch=laid_out((x.branch for x in splits), np.int16),
        right_share=laid_out((x.right_share for x in splits), float),
        step=laid_out((x.step for x in splits), float),
    )
    gains: dict[str, float] = {}
    for split in splits:
        name = coding.features[split.question.column].name
        gains[name] = gains.get(name, 0.0) + split.gain
    return trees, gains


def _collect_splits(node: Node, branch: int, splits: dict[int, Split]) -> float:
    """Add a node's split and those below it to `splits`, and give its leftmost leaf's answer."""
    if "split_index" not in node:
        return float(node["leaf_value"])
    place = node["split_index"]  # LightGBM numbers splits as it makes them, so parents come first
    left, right = branches_of(place)
    answer = _collect_splits(node["left_child"], left, splits)
    step = _collect_splits(node["right_child"], right, splits) - answer
    to_the_left = _weight(node["left_child"])
    to_the_right = _weight(node["right_child"])
    right_share = to_the_right / (to_the_left + to_the_right)
    splits[place] = Split(_question(node), node["split_gain"], branch, right_share, step)
    return answer


def _weight(node: Node) -> float:
    """The weight of a node's training rows in the fit of its tree."""
    return float(node["internal_weight" if "split_index" in node else "leaf_weight"])


def _question(node: Node) -> Question:
    is_of_labels = node["decision_type"] == "=="
    if is_of_labels:
        if_unknown = UNDECIDED  # never read, because an unknown label has a code of its own
    elif node["missing_type"] == "None":
        if_unknown = UNDECIDED  # where training had no unknown, LightGBM would read one as 0
    elif node["default_left"]:
        if_unknown = LEFT
    else:
        if_unknown = RIGHT
    return Question(is_of_labels, node["split_feature"], node["threshold"], if_unknown)


def _positions(features: Iterable[Variable], among: Iterable[Variable]) -> Array:
    places = {feature.name: at for at, feature in enumerate(among)}
    return np.array([places[feature.name] for feature in features], np.intp)


def _starts(sizes: Sequence[int]) -> Array:
    """Where each of several parts starts, if they lie end to end."""
    return np.cumsum([0, *sizes], dtype=np.intp)[:-1]


def _cuts(questions: list[Question], coding: Coding, domain: Domain) -> Cuts:
    features = [coding.features[question.column] for question in questions]
    return Cuts(
        feature=_positions(features, domain.continuous_features),
        cut=np.array([question.threshold for question in questions], float),
        if_unknown=np.array([question.if_unknown for question in questions], np.uint8),
    )


def _label_sets(questions: list[Question], coding: Coding, domain: Domain) -> LabelSets:
    features = [coding.features[question.column] for question in questions]
    asked = list(dict.fromkeys(features))
    codes = [coding.codes[feature] for feature in asked]

    sizes = [len(coding.codes[feature]) for feature in features]
    first_bit = _starts(sizes)
    members = [
        first + int(code)
        for first, question in zip(first_bit.tolist(), questions)
        for code in question.threshold.split("||")
    ]
    byte, place_in_byte = np.divmod(np.array(members, np.intp), BITS_IN_A_BYTE)
    bits = np.zeros(1 + sum(sizes) // BITS_IN_A_BYTE, np.uint8)
    np.bitwise_or.at(bits, byte, (1 << place_in_byte).astype(np.uint8))
    return LabelSets(
        asked=_positions(asked, domain.discrete_features),
        codes=np.concatenate([np.empty(0, np.int32), *codes]),
        first_code=1 + _starts([len(each) for each in codes]),  # an unknown's code comes before
        feature=_positions(features, asked),
        first_bit=first_bit,
        bits=bits,
    )
