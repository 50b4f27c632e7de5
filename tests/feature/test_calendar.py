from datetime import datetime, timedelta

import numpy as np
import pandas
import pytest

import satsuma as s
from tests.files.test_dates import FORMATS

MOMENTS = [datetime(2020, 1, 31, 7, 30) + at * timedelta(days=17, hours=5) for at in range(30)]


def dated(texts):
    domain = s.Domain([], s.Continuous("y"), [s.String("t")])
    return s.Table(domain, [[at % 7, text] for at, text in enumerate(texts)])


def names(data):
    return [feature.name for feature in data.domain.features]


@pytest.mark.parametrize("layout", [layout for layout in FORMATS if "%Y" in layout])
def test_every_form_of_date_is_read_as_strptime_reads_it(layout, read):
    texts = [moment.strftime(layout) for moment in MOMENTS]
    data = s.Calendar("t")(read("t;y\n" + "".join(f"{text};0.5\n" for text in texts)))
    moments = [datetime.strptime(text, layout) for text in texts]
    days = [(moment - datetime(1970, 1, 1)) / timedelta(1) for moment in moments]
    offset = 1 / 24 if "+0100" in layout else 0
    np.testing.assert_allclose(data["days(t)"] + offset, days, rtol=0, atol=1e-6)
    assert data["month(t)"].tolist() == [str(moment.month) for moment in moments]
    assert data["weekday(t)"].tolist() == [str(moment.isoweekday()) for moment in moments]


@pytest.mark.parametrize("unit", ["Y", "Q", "M", "W", "D", "h"])
def test_a_period_in_a_frame_is_read_as_its_start(unit):
    periods = pandas.period_range("2019-11-30", periods=6, freq=unit)
    data = s.Calendar("t")(s.Table(pandas.DataFrame({"t": periods, "y": 0.5})))
    days = (periods.start_time - pandas.Timestamp(0)) / pandas.Timedelta(days=1)
    np.testing.assert_allclose(data["days(t)"], days)


def test_a_frames_hours_are_those_of_its_time_zone():
    times = pandas.date_range("2024-03-30 22:00", periods=8, freq="h", tz="Europe/Paris")
    data = s.Calendar("t")(s.Table(pandas.DataFrame({"t": times, "y": 0.5})))
    assert data["hour(t)"].tolist() == list(map(str, times.hour))
    np.testing.assert_allclose(np.diff(data["days(t)"]), 1 / 24)


@pytest.mark.parametrize(
    ("texts", "parts"),
    [
        (["2024-01-01", "2024-01-08", None], []),
        (["2024-01-01", "2024-02-05"], ["month"]),
        (["2024-01-01 09:00", "2024-01-02 09:30"], ["weekday"]),
        (["09:00", "10:30"], ["hour"]),
    ],
)
def test_only_the_parts_that_vary_are_added(texts, parts):
    assert names(s.Calendar("t")(dated(texts))) == [f"{part}(t)" for part in ["days", *parts]]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["03/01/2022", "01/02/2022"], "either the day or the month"),
        (["13.01.2022", "01.14.2022"], "cannot be read"),
        (["2024-01-01", "soon"], "'soon' cannot be read"),
        (["2024-01-01 10:00Z", "2024-01-01 11:00"], "time zone"),
    ],
)
def test_dates_that_forward_folds_refuse_are_refused(texts, message):
    with pytest.raises(s.DataError, match=message):
        s.cross_validation([s.MeanLearner], dated(texts), s.ForwardFolds("t", 1))
    with pytest.raises(s.DataError, match=message):
        s.Calendar("t")(dated(texts))


def test_the_order_of_day_and_month_can_be_stated():
    data = s.Calendar("t", day_first=False)(dated(["03/01/2022", "01/02/2022"]))
    assert data["month(t)"].tolist() == ["3", "1"]


def test_new_dates_are_read_in_the_order_of_training():
    domain = s.Calendar("t")(dated(["25/01/2022", "01/02/2022"])).domain
    assert s.Table(domain, dated(["03/04/2022"]))["month(t)"].tolist() == ["4"]
    with pytest.raises(s.DataError, match="'04/25/2022' cannot be read .* day first"):
        s.Table(domain, dated(["04/25/2022"]))


def test_an_order_that_training_did_not_show_is_not_guessed():
    domain = s.Calendar("t")(dated(["2022-01-25", "2022-02-01"])).domain
    with pytest.raises(s.DataError, match="may come first"):
        s.Table(domain, dated(["03/04/2022"]))


def test_nothing_is_learned_from_a_tested_row():
    mondays = [f"2024-01-{day:02}" for day in (1, 8, 15, 22, 29)]
    data = dated([*mondays, "2024-06-05 10:00"])
    trained = []
    learner = s.PreprocessedLearner(
        lambda rows: trained.append(names(rows)) or s.MeanLearner(rows), [s.Calendar("t")]
    )
    s.cross_validation([learner], data, [(range(5), [5])])
    assert trained == [["days(t)"]]


def test_a_row_without_weight_decides_nothing():
    data = dated(["2024-01-01", "2024-01-08", "2024-06-05"]).with_weights([1, 2, 0])
    assert names(s.Calendar("t")(data)) == ["days(t)"]


def test_dates_that_were_read_as_labels_become_a_meta(read):
    data = read("t,y\n2024-01-01,0.5\n2024-01-02,1.5\n", types={"t": "discrete"})
    assert names(s.Calendar("t")(data)) == ["days(t)", "weekday(t)"]
    assert names(s.Calendar("t")(s.Impute()(data))) == ["days(t)", "weekday(t)"]


def test_the_class_is_no_source(iris):
    with pytest.raises(s.DataError, match="give the class away"):
        s.Calendar("iris")(iris)


def test_a_mistyped_column_gets_the_nearest_name(iris):
    with pytest.raises(ValueError, match="Did you mean 'petal width'"):
        s.Calendar("petal widht")(iris)


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: s.BaggedLearner(x, 2)])
def test_rows_without_the_date_are_refused_and_not_taken_for_unknown(wrap):
    data = dated(map(str, MOMENTS))
    model = wrap(s.PreprocessedLearner(s.LinearRegressionLearner(), [s.Calendar("t")]))(data)
    for rows in (data.drop("t"), {"time": "2024-01-01"}):
        with pytest.raises(s.DataError, match="Missing columns: 't'"):
            model(rows)
