import satsuma as s
from tests.plots.looking import TWO, learners_lines, texts


def test_a_learning_curve_runs_from_few_rows_to_many_and_names_its_score(titanic):
    curve = s.learning_curve(TWO, titanic, proportions=[1, 0.01, 0.1], folds=2)
    ax = s.plot_learning_curve(curve, s.F1)
    for at, (x, y) in enumerate(learners_lines(ax)):
        assert x.tolist() == sorted(curve.sizes)
        assert y.tolist() == [s.F1(curve[step])[at] for step in (1, 2, 0)]
    assert ax.get_ylabel() == "F1 (yes)"
    assert texts(ax.get_legend().get_texts()) == [
        "naive",
        "small",
    ]


def test_tuning_shows_each_score_and_rings_the_chosen_one(promoters):
    model = s.OptimizedSmallLearner(promoters, ms=[1, 4, 50])
    line, ring = learners_lines(s.plot_tuning(model))
    assert dict(line.T) == model.scores
    assert dict(ring.T) == {4: model.scores[4]}
    model = s.TunedLearner(s.SmallLearner(), {"m": [50, 4, 1]})(promoters)
    line, ring = learners_lines(ax := s.plot_tuning(model))
    assert line[1].tolist() == model.scores
    assert dict(ring.T) == {1: max(model.scores)}
    assert texts(ax.get_xticklabels()) == ["50", "4", "1"]
