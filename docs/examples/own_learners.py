"""Feature selection around naive Bayes, written in the Orange 2 manner and then with built-ins.

The experiment and its figures are those of Orange 2's tutorial "Learners in Python".
"""

import satsuma as Orange


def most_informative(table, count):
    """The `count` features with the highest information gain, the best one last."""
    gain = Orange.feature.scoring.InfoGain()
    scored = sorted((gain(feature, table), feature) for feature in table.domain.features)
    return [feature for _, feature in scored[-count:]]


class SmallLearner(Orange.classification.PyLearner):
    """Learns from m features. It ranks them without `weight`, a slip that check_learner finds."""

    def __init__(self, m=5, base_learner=Orange.classification.bayes.NaiveLearner, name="small"):
        self.m, self.base_learner, self.name = m, base_learner, name

    def __call__(self, data, weight=None):
        narrow = Orange.data.Domain(most_informative(data, self.m), data.domain.class_var)
        inner = self.base_learner(Orange.data.Table(narrow, data), weight)
        return Orange.classification.PyClassifier(classifier=inner, name=self.name)


class OptimizedSmallLearner(Orange.classification.PyLearner):
    """Lets five folds of the training data decide on m."""

    def __init__(self, ms=range(1, 30, 3), name="opt_small"):
        self.ms, self.name = ms, name

    def __call__(self, data, weight=None):
        def merit(m):
            inner = Orange.evaluation.testing.cross_validation([SmallLearner(m)], data, folds=5)
            return Orange.evaluation.scoring.AUC(inner)[0], m

        return SmallLearner(data, weight, m=max(self.ms, key=merit))


def main():
    both = Orange.classification.Classifier.GetBoth

    titanic = Orange.data.Table("titanic")
    survival = Orange.classification.logreg.LogRegLearner(titanic)
    print("titanic, row 0:", *survival(titanic[0], both))
    print("titanic, row 42:", survival(titanic[42]))

    promoters = Orange.data.Table("promoters")
    best = [feature.name for feature in most_informative(promoters, 5)]
    print(len(promoters.domain.features), "features; the best five:", ", ".join(best))

    versions = {
        "written here": (SmallLearner, OptimizedSmallLearner),
        "built in": (Orange.SmallLearner, Orange.OptimizedSmallLearner),
    }
    for version, (small, optimized) in versions.items():
        print(version)
        print("  row 20:", *small(m=3)(promoters)(promoters[20], both))
        learners = [optimized(), small(m=3), Orange.classification.bayes.NaiveLearner(name="nbc")]
        results = Orange.evaluation.testing.cross_validation(learners, promoters, folds=10)
        areas = zip(results.names, Orange.evaluation.scoring.AUC(results))
        print(" ", ", ".join(f"{name}: {area:.3f}" for name, area in areas))


if __name__ == "__main__":
    main()
