"""Tables and nestings that the tests of the bridge share."""

import numpy as np
import pandas as pd
from sklearn import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import satsuma as s


def loans(labels=("good", "bad"), rows=200):
    """The labels are listed out of scikit-learn's order, and the second is the rare one."""
    random = np.random.default_rng(0)
    y = (random.random(rows) < 0.3).astype(int)
    domain = s.Domain(map(s.Continuous, "abc"), s.Discrete("y", labels))
    return s.Table.from_numpy(random.normal(size=(rows, 3)) + 0.7 * y[:, None], y, domain)


def mixed(first="no", second="yes", share=0.5, rows=200):
    """A frame of a label, two numbers and a class, in which `second` is likelier for high x."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"c": random.choice(list("abc"), rows)})
    frame["x"], frame["z"] = random.normal(size=(2, rows))
    noisy = frame.x + random.normal(size=rows)
    return frame.assign(y=np.where(noisy > noisy.quantile(1 - share), second, first))


def frame_and_labels(data):
    """As the user would have them, with numbers for the labels 0 and 1."""
    frame = data.to_pandas()[[x.name for x in data.domain.features]]
    flags = [x.name for x in data.domain.discrete_features if set(x.values) == {"0", "1"}]
    return frame.astype(dict.fromkeys(flags, float)), np.asarray(data[data.domain.class_var])


def assert_as_by_hand(estimator, data):
    train, test = data[::2], data[1::2]
    (X, y), (new, _) = frame_and_labels(train), frame_and_labels(test)
    theirs, ours = clone(estimator).fit(X, y), s.SklearnLearner(estimator)(train)
    assert ours(test).tolist() == theirs.predict(new).tolist()
    if hasattr(theirs, "predict_proba"):
        order = [data.domain.classes.index(label) for label in theirs.classes_]
        found = ours(test, s.GetProbabilities)[:, order]
        np.testing.assert_allclose(found, theirs.predict_proba(new), atol=1e-9)


LR = LogisticRegression
NAN_SEARCH = GridSearchCV(LR(), {"C": [1]}, scoring=lambda *_: np.nan, cv=2)
NUMBERS = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())


def twins():
    """Noise, in which each group is one row six times. Only a leak scores well."""
    random, group = np.random.default_rng(0), np.tile(np.arange(40), 6)
    return s.Table.from_numpy(random.normal(size=(40, 3))[group], group % 2).with_groups(group)


def search(cv):
    return GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=cv)


#: Each puts a classifier inside something else.
HOLDERS = {
    "alone": lambda x: x,
    "pipeline": lambda x: make_pipeline(StandardScaler(), x),
    "columns": lambda x: make_pipeline(make_column_transformer((StandardScaler(), [0, 1])), x),
    "search": lambda x: GridSearchCV(x, {}, cv=2, error_score="raise"),
    "calibration": lambda x: CalibratedClassifierCV(x, cv=2),
    "bagging": lambda x: BaggingClassifier(x, 2),
    "voting": lambda x: VotingClassifier([("a", x)], voting="soft"),
    "stacking": lambda x: StackingClassifier([("a", x)], LR(), cv=2),
    "final": lambda x: StackingClassifier([("a", GaussianNB())], x, cv=2, passthrough=True),
    "rest": OneVsRestClassifier,
    "threshold": FixedThresholdClassifier,
}


def graded(grades):
    """Features with a column of these categories, and a class that follows their order."""
    random = np.random.default_rng(0)
    codes = random.integers(len(grades), size=300)
    X = pd.DataFrame({"grade": pd.Categorical.from_codes(codes, list(grades))})
    X["x"] = random.normal(size=300)
    return X, codes**2 + random.normal(0, 0.3, 300)


def reviews(rows, seed):
    """Texts that are all different. One word in each tells the class."""
    random = np.random.default_rng(seed)
    filler = [f"word{at}" for at in range(60)]
    is_liked = random.random(rows) < 0.5
    texts = [" ".join([*random.choice(filler, 6), "tasty" if x else "stale"]) for x in is_liked]
    return pd.DataFrame({"review": texts, "liked": np.where(is_liked, "yes", "no")})


def text_pipeline():
    return make_pipeline(make_column_transformer((TfidfVectorizer(), "review")), LR())
