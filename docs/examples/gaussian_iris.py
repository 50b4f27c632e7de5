"""Gaussian naive Bayes on half of iris: what it learns, and a check against scikit-learn."""

import numpy as np
from sklearn.naive_bayes import GaussianNB

from satsuma import GetProbabilities, NaiveLearner, Table, split

train, test = split(Table("iris"), 0.5)
model = NaiveLearner()(train)
print(model, end="\n\n")

feature = "petal length"
print(f"{feature}: {model.overall_means[feature]:.2f} ± {model.overall_deviations[feature]:.2f}")
print(f"P(class | {feature} = 4.8):", model.conditional(feature, 4.8))
print(f"accuracy: {np.mean(model(test) == test.column('iris')):.3f}")

theirs = GaussianNB().fit(train.X, train.y).predict_proba(test.X)
print("agrees with GaussianNB:", abs(model(test, GetProbabilities) - theirs).max() < 1e-5)
