import pytest

import satsuma as s
from tests.evaluation.running.cases import TooFew


def test_every_fit_starts_from_the_learner_as_it_was_given(iris):
    class Counting(s.Learner):
        fits = 0

        def _fit(self, data):
            self.fits += 1
            assert self.fits == 1
            return s.MajorityLearner(data)

    s.cross_validation([learner := Counting()], iris)
    assert learner.fits == 0


def test_a_failing_shortcut_of_leave_one_out_costs_only_its_cell(iris):
    class Broken(s.MajorityLearner):
        def _leave_one_out(self, data):
            raise TooFew(500, len(data))

    found = s.compare([Broken(name="broken"), s.NaiveLearner], iris, s.CA, 150, on_error="record")
    assert "needs 500" in found.failures["iris", "broken"]
    assert found.scores[0, 1] > 0.9


def test_a_functions_own_second_parameter_is_not_given_the_weights(iris):
    seen = []
    learners = [
        lambda x, m=None: seen.append(m) or s.MajorityLearner(x),
        lambda x, w: seen.append(w.sum()) or s.MajorityLearner(x),
    ]
    s.cross_validation(learners, iris.with_weights([2] * 150), 2)
    assert seen == [None, 150] * 2


@pytest.mark.parametrize("error", [ZeroDivisionError("no"), KeyError(3)])
def test_an_exception_propagates_with_the_learner_and_the_fold(iris, error):
    def fragile(data):
        raise error

    with pytest.raises(type(error), match="learner 'fragile', fold 0"):
        s.cross_validation([fragile], iris)


def test_zero_jobs_are_refused(iris):
    with pytest.raises(ValueError, match="n_jobs must be"):
        s.cross_validation([s.NaiveLearner], iris, n_jobs=0)
