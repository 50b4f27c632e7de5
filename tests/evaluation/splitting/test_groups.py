import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s

BASE = [s.MajorityLearner()]


def watchful(train):
    """A learner whose model refuses a row of a group that it was trained on."""

    def model(row, mode):
        assert s.Table([row]).groups[0] not in train.groups
        return "Iris-setosa", [1, 0, 0]

    return model


@pytest.mark.slow
@given(st.lists(st.integers(0, 8), min_size=30, max_size=30).filter(lambda x: len(set(x)) > 3))
def test_a_group_is_never_split_even_in_inner_folds(groups):
    data = s.Table("iris")[::5].with_groups(groups)
    assert set(s.cross_validation([watchful], data, 4).folds) == {0, 1, 2, 3}
    assert len(set(s.leave_one_out([watchful], data).folds)) == len(set(groups))
    s.proportion_test([watchful], data, 0.9, repeats=2)
    s.learning_curve([watchful], data, [0.5], folds=2)
    s.OptimizedSmallLearner(data, base_learner=watchful, ms=[1])
    assert not set(s.split(data)[0].groups) & set(s.split(data)[1].groups)


def test_labels_that_split_a_given_group_are_refused(iris):
    with pytest.raises(s.DataError, match="split the group"):
        s.cross_validation(BASE, iris.with_groups(iris.y), [0, 1] * 75)


def visits(patients=40, **columns):
    """Six visits of each patient, nearly alike. Nothing predicts the class but the patient."""
    random = np.random.default_rng(0)
    patient = np.arange(patients).repeat(6)
    X = random.normal(size=(patients, 3))[patient] + random.normal(0, 0.01, (len(patient), 3))
    frame = pd.DataFrame(X, columns=list("abc"))
    day = np.tile(np.arange(6) / 2, patients)
    return frame.assign(
        patient_id=patient + 100, day=day, **columns, ill=np.array(["no", "yes"])[patient % 2]
    )


def read(frame, **options):
    return s.Table(frame, target="ill", **options)


def words(printable):
    return " ".join(repr(printable).split())


RANDOM_WAYS = [
    lambda data: s.cross_validation(BASE, data),
    lambda data: s.leave_one_out(BASE, data),
    lambda data: s.proportion_test(BASE, data),
    lambda data: s.learning_curve(BASE, data, [0.5])[0],
    lambda data: s.compare(BASE, {"visits": data}).results["visits"],
    lambda data: s.learn_and_test_on_test_data(BASE, *s.split(data)),
]
GIVEN_WAYS = [
    lambda data: s.cross_validation(BASE, data, "day"),
    lambda data: s.cross_validation(BASE, data, np.arange(len(data)) % 2),
    lambda data: s.cross_validation(BASE, data, [(range(1, len(data), 2), range(0, len(data), 2))]),
    lambda data: s.cross_validation(BASE, data, s.ForwardFolds("day", 2)),
    lambda data: s.learn_and_test_on_test_data(BASE, *s.split(data, by="day")),
]


def test_a_recurring_id_does_not_leak_across_random_folds():
    def auc(**options):
        data = read(visits(80), ignore="day", **options)
        return s.AUC(s.cross_validation([s.KNNLearner(k=3)], data, 5))[0]

    assert auc() < 0.7
    assert auc(groups=False) > 0.95


@pytest.mark.parametrize("way", RANDOM_WAYS)
def test_guessed_groups_are_dealt_as_given_ones_are(way):
    guessed = way(read(visits()))
    given_groups = way(read(visits(), groups="patient_id"))
    assert guessed.rows.tolist() == given_groups.rows.tolist()
    assert guessed.folds.tolist() == given_groups.folds.tolist()


@pytest.mark.parametrize("way", RANDOM_WAYS)
def test_results_say_that_they_are_for_new_values_and_how_to_decline(way):
    printed = words(way(read(visits())))
    assert "for new values of 'patient_id'" in printed
    assert "groups=False" in printed


@pytest.mark.parametrize("groups", [False, "patient_id"])
def test_results_speak_of_no_guess_if_the_user_decided(groups):
    assert "new values" not in words(s.cross_validation(BASE, read(visits(), groups=groups)))


@pytest.mark.parametrize("way", GIVEN_WAYS)
def test_given_folds_may_split_guessed_groups_and_results_say_so(way):
    printed = words(way(read(visits())))
    assert "share their 'patient_id' with training rows" in printed
    assert "new values" not in printed


def test_given_folds_that_keep_guessed_groups_together_are_for_new_values():
    data = read(visits())
    assert "for new values" in words(s.cross_validation(BASE, data, data["patient_id"] % 3))


@pytest.mark.parametrize("folds", [3, "day", s.ForwardFolds("day", 2)])
def test_inner_folds_refuse_no_guessed_groups(folds):
    tuned = s.TunedLearner(s.NaiveLearner(), {"m": [1, 2]}, folds=folds)
    for learner in (tuned, s.BaggedLearner(tuned, t=2)):
        assert len(learner(read(visits()))(read(visits()))) == 240


def test_few_guessed_groups_give_fewer_folds_and_repeats():
    frame = visits(12).assign(ill=["no", "yes"] * 36)
    results = s.cross_validation(BASE, read(frame), folds=20, repeats=3)
    assert results.method == "12-fold cross-validation"


@pytest.mark.parametrize(("patients", "folds"), [(10, 5), (15, 7), (20, 10)])
def test_guessed_groups_of_one_class_each_leave_two_classes_in_each_fold(patients, folds):
    results = s.cross_validation(BASE, read(visits(patients)))
    assert len(set(zip(results.folds, results.actual))) == 2 * folds
    assert s.AUC(results) == [0.5]


def test_two_spellings_of_a_text_are_one_fold_as_they_are_one_group():
    frame = visits(4, site=np.repeat(["Leeds", "leeds", "York", "York"], 6))
    data = read(frame, groups="site", types={"site": "string"})
    assert len(set(s.cross_validation(BASE, data, "site").folds)) == 2


@pytest.mark.parametrize("way", RANDOM_WAYS[1:3] + RANDOM_WAYS[5:])
def test_the_rows_of_a_single_guessed_group_are_dealt_as_rows(way):
    assert len(way(read(visits())[:6]).rows) >= 2


def test_an_id_that_became_the_class_gives_no_groups():
    data = read(visits(12).astype({"patient_id": str}), types={"patient_id": "string"})
    results = s.cross_validation([s.KNNLearner(k=1)], data.drop("day").with_class("patient_id"), 3)
    assert s.CA(results) == [1]


CROSSED = visits(doctor_id=np.arange(240) % 15)


@pytest.mark.parametrize("way", RANDOM_WAYS)
def test_random_folds_ask_which_of_two_crossed_ids_is_meant(way):
    with pytest.raises(s.DataError, match="groups='patient_id'.*groups='doctor_id'.*groups=False"):
        way(read(CROSSED))


@pytest.mark.parametrize("way", GIVEN_WAYS)
def test_given_folds_name_crossed_ids_and_do_not_ask(way):
    assert "'patient_id', 'doctor_id' recur and cross" in words(way(read(CROSSED)))


def test_a_learner_with_inner_folds_does_not_ask_about_crossed_ids():
    assert s.TunedLearner(s.NaiveLearner(), {"m": [1, 2]})(read(CROSSED)).settings


@pytest.mark.parametrize("answer", [False, None, "doctor_id"])
def test_the_question_can_be_answered_on_the_table(answer):
    assert len(s.cross_validation(BASE, read(CROSSED).with_groups(answer)).rows) == 240


def test_results_name_an_id_whose_largest_group_is_too_large():
    frame = visits()
    frame.loc[:119, "patient_id"] = 0
    results = s.cross_validation(BASE, read(frame))
    assert np.bincount(results.folds).tolist() == [24] * 10
    assert "'patient_id' recurs, but gives no groups" in words(results)
