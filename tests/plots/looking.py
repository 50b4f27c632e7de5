import satsuma as s

ODD = r"_$x_1\bad{$"
TWO = [s.NaiveLearner(), s.SmallLearner(m=1)]


def texts(labels):
    return [label.get_text() for label in labels]


def learners_lines(ax):
    """All lines but the grey guide."""
    return [line.get_xydata().T for line in ax.lines if line.get_zorder()]
