import numpy as np
import pytest

import satsuma as s


class Chooser(s.Classifier):
    def __init__(self, data):
        self.domain = data.domain

    def _predict(self, data):
        return s.Prediction(values=np.zeros(len(data)))


def names(table):
    return [column.name for column in table.domain.columns]


def test_predictions_hold_the_answers_the_class_and_the_metas(zoo, tmp_path):
    model = s.NaiveLearner(zoo)
    found, (values, probabilities) = s.predictions(model, zoo), model(zoo, s.GetBoth)
    assert found["predicted"].tolist() == values.tolist()
    assert found["P(bird)"].tolist() == probabilities[:, zoo.domain.classes.index("bird")].tolist()
    found.save(tmp_path / "out.csv")
    again = s.Table(tmp_path / "out.csv", target="type")
    for name in ("name", "type"):
        assert again[name].tolist() == zoo[name].tolist()


def test_new_rows_need_no_class_and_may_spell_it_otherwise(read):
    model = s.NaiveLearner(read("x,y\na,no\nb,yes\n"))
    for text in ("x,z\na,1\nb,2\n", "x,y\na,?\nb,?\n"):
        assert names(s.predictions(model, read(text, target=False))) == [
            "predicted",
            "P(no)",
            "P(yes)",
        ]
    found = s.predictions(model, read("Y,x\nNO,a\n?,b\nmaybe,b\n"))
    assert found["y"].tolist() == ["no", None, "maybe"]
    assert found["predicted"].tolist() == ["no", "yes", "yes"]
    assert s.predictions(model, read("y,x\n0,a\n1,b\n"))["y"].tolist() == ["0", "1"]
    assert s.predictions(model, read("y,x\nso so,a\n", types={"y": "string"}))["y"][0] == "so so"


def test_regression_and_models_without_probabilities_have_only_values(mpg, iris):
    assert names(s.predictions(s.MeanLearner(mpg), mpg)) == ["predicted", "mpg", "car_name"]
    assert names(s.predictions(Chooser(iris), iris)) == ["predicted", "iris"]
    both = s.predictions(s.cross_validation([Chooser, s.NaiveLearner], iris))
    assert np.isnan(both["P(Iris-setosa)"]).tolist() == [True] * 150 + [False] * 150


def test_the_predictions_of_results_give_their_scores_again(zoo):
    data = zoo.with_weights(np.arange(len(zoo)) % 3)
    results = s.cross_validation([s.NaiveLearner, s.MajorityLearner], data, 3, repeats=2)
    found = s.predictions(results)
    assert found["name"].tolist() == data["name"][found["row"].astype(int)].tolist()
    for name, accuracy in zip(results.names, s.CA(results)):
        own = found[found["learner"] == name]
        assert own["fold"].tolist() == list(map(str, results.folds))
        is_right = own["predicted"] == own["type"]
        assert np.average(is_right, weights=own["weight"]) == pytest.approx(accuracy)


def test_a_users_column_keeps_its_name(iris):
    data = iris.with_column("fold", ["a", "b"] * 75).with_column("weight", [1, 2, 3] * 50)
    found = s.predictions(s.cross_validation([s.NaiveLearner], data.with_weights("weight"), "fold"))
    assert found["fold"].tolist() == found["fold_"].tolist() == ["a", "b"] * 75
    assert found["weight"].tolist() == found["weight_"].tolist()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: s.predictions(s.NaiveLearner(x)), r"predictions\(model, data\)"),
        (lambda x: s.predictions(s.NaiveLearner(), x), "Train it first"),
        (
            lambda x: s.predictions(s.NaiveLearner(x), x.drop("sepal width")),
            "Missing columns: 'sepal width'",
        ),
    ],
)
def test_a_mistake_is_named(mistake, message, iris):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake(iris)
