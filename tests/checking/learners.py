"""Learners as authors write them. Each is sound, until its `slip` names a mistake to make."""

import numpy as np
from scipy.special import softmax

import satsuma as s


def targets(data):
    """A column for each class, or the numbers in regression."""
    if isinstance(data.domain.class_var, s.Discrete):
        return np.eye(len(data.domain.class_var.values))[data.y.astype(int)]
    return data.y[:, None]


def is_discrete(domain):
    return np.array([isinstance(x, s.Discrete) for x in domain.features], dtype=bool)


class Slipping(s.Learner):
    """Is its own model's code: `learn` gives the state, and `answer` uses it."""

    def __init__(self, slip="", task="classification", **facts):
        self.slip = slip
        self.task = task
        vars(self).update(facts)

    def _fit(self, data):
        weights = np.ones(len(data)) if self.slip == "drops weights" else data.weights
        return Model(data.domain, self, self.learn(data, targets(data), weights))


class Model(s.Classifier):
    def __init__(self, domain, learner, state):
        self.domain = domain
        self.learner = learner
        self.state = state

    def _predict(self, data):
        found = self.learner.answer(data, *self.state)
        return found[:, 0] if self.learner.task == "regression" else found


class Tree(Slipping):
    """Takes the first of the best binary splits. Unknown values go left."""

    depth = 99

    def learn(self, data, Y, w):
        ordinal = self.slip == "labels as numbers"
        return [self.grow(data.X, Y, w, is_discrete(data.domain) & (not ordinal), self.depth)]

    def grow(self, X, Y, w, discrete, depth):
        best = np.average(Y, 0, w)
        least = np.inf
        if not depth or np.ptp(Y, axis=0).max() == 0:
            return best
        if self.slip == "counts rows" and len(w) < 4:
            return best
        for at in range(X.shape[1] - (self.slip == "skips the last feature")):
            x = X[:, at]
            seen = np.unique(X[:, at][~np.isnan(X[:, at])])
            cuts = seen if discrete[at] else (seen[1:] + seen[:-1]) / 2
            sides = (x == cuts[:, None]) if discrete[at] else (x > cuts[:, None])
            splits = sides.any(axis=1) & ~sides.all(axis=1)
            if splits.any():
                loss = sum(
                    -(((m * w) @ Y) ** 2).sum(1) / (m @ w) for m in (sides[splits], ~sides[splits])
                )
                if loss.min() < least - 1e-9:
                    least = loss.min()
                    split = (at, cuts[splits][loss.argmin()], discrete[at])
        if least == np.inf:
            return best
        right = self.goes_right(X, *split)
        return split, *(self.grow(X[m], Y[m], w[m], discrete, depth - 1) for m in (~right, right))

    def goes_right(self, X, at, cut, discrete):
        return X[:, at] == cut if discrete else X[:, at] > cut

    def answer(self, data, root):
        def leaf(x, node):
            while isinstance(node, tuple):
                node = node[1 + int(self.goes_right(x[None], *node[0])[0])]
            return node

        return np.array([leaf(x, root) for x in data.X])


class Neighbours(Slipping):
    """The nearest rows that make up a weight of k; the first of equally near ones."""

    k = 3

    def learn(self, data, Y, w):
        return data.X, Y, w

    def distances(self, data, X):
        gaps = abs(data.X[:, None] - X)
        if self.slip != "labels as numbers":
            gaps = np.where(is_discrete(data.domain), np.sign(gaps), gaps)
        if self.slip == "scales by the batch":
            gaps = gaps / (1 + np.nan_to_num(data.X).std(axis=0))
        if self.slip == "skips the last feature":
            gaps = gaps[:, :, :-1]
        return (gaps if self.slip == "forgets unknowns" else np.nan_to_num(gaps, nan=1)).sum(axis=2)

    def answer(self, data, X, Y, w):
        order = self.distances(data, X).argsort(axis=1, kind="stable")
        taken = np.diff(np.minimum(w[order].cumsum(axis=1), self.k), prepend=0)
        if self.slip == "weights out of step":
            taken = np.broadcast_to(np.diff(np.minimum(w.cumsum(), self.k), prepend=0), order.shape)
        return np.einsum("ij,ijc->ic", taken, Y[order]) / taken.sum(axis=1, keepdims=True)


class Kernel(Neighbours):
    def answer(self, data, X, Y, w):
        votes = w / (1 + self.distances(data, X))
        return votes @ Y / votes.sum(axis=1, keepdims=True)


class Nearest(Slipping):
    """One neighbour on scaled numbers, with several ways to treat an unknown value."""

    takes_weights = False
    uses_order = ("rows",)

    def learn(self, data, Y, w):
        X = data.X
        is_complete = ~np.isnan(data.X).any(axis=1)
        if self.slip in ("NaN wins in predicted rows", "prior for unknowns") and is_complete.any():
            X = X[is_complete]
            Y = Y[is_complete]
        spread = X.std(axis=0) if self.slip == "NaN spreads" else np.nanstd(X, axis=0)
        return X, Y, np.where(spread == 0, 1, spread), targets(data).mean(axis=0)

    def answer(self, data, X, Y, spread, prior):
        gaps = data.X[:, None] - X
        discrete = is_discrete(data.domain)
        gaps = np.where(discrete, np.sign(gaps), gaps / spread) ** 2
        careless = {
            "NaN wins": True,
            "NaN wins in predicted rows": True,
            "NaN label wins": discrete,
        }
        filled = np.nan_to_num(gaps, nan=0 if self.slip == "skips unknowns" else 1)
        found = Y[np.where(careless.get(self.slip, False), gaps, filled).sum(2).round(9).argmin(1)]
        if self.slip == "prior for unknowns":
            found[np.isnan(data.X).any(axis=1)] = prior
        return found


class Encoded(Slipping):
    """For models of numbers: indicators and weighted means."""

    def _fit(self, data):
        if self.slip != "labels as numbers":
            data = s.Continuize()(data)
        rows = data.with_weights(None) if self.slip == "imputes unweighted" else data
        return super()._fit(s.Table(s.Impute()(rows).domain, data))


class Centroid(Encoded):
    def learn(self, data, Y, w):
        sizes = w @ Y
        centres = (Y.T * w) @ data.X / np.where(sizes > 0, sizes, 1)[:, None]
        if self.slip == "divides by rows":
            centres = (Y.T * w) @ data.X / np.maximum(Y.sum(axis=0), 1)[:, None]
        if self.slip == "forgets absent classes":
            return centres[sizes > 0], sizes[sizes > 0]
        return centres, np.ones(len(sizes)) if self.slip == "has no prior" else sizes

    def answer(self, data, centres, sizes):
        odds = sizes / (1 + ((data.X[:, None] - centres) ** 2).sum(axis=2))
        return odds / odds.sum(axis=1, keepdims=True)


class Linear(Encoded):
    """Ridge regression, of the class's indicators in classification."""

    def learn(self, data, Y, w):
        X = np.column_stack([np.ones(len(w)), data.X])
        ridge = np.eye(X.shape[1]) * (len(w) if self.slip == "counts rows" else 1)
        if self.slip == "spares the wrong column":
            ridge[-1, -1] = 1e-3
        w = w**2 if self.slip == "squares weights" else w
        return [np.linalg.solve((X.T * w) @ X + ridge, (X.T * w) @ Y), w @ Y > 0]

    def answer(self, data, beta, present):
        scores = beta[0] + data.X @ beta[1:]
        return scores if self.task == "regression" else softmax(np.where(present, scores, -99), 1)


class Bag(Slipping):
    draws_samples = True

    def _fit(self, data):
        random = np.random.default_rng(None if self.slip == "has no seed" else 0)
        base = Kernel("labels as numbers" if self.slip == "labels as numbers" else "", self.task)
        members = []
        for _ in range(3):
            if self.slip == "draws by weight":
                rows = random.choice(len(data), len(data), p=data.weights / data.weights.sum())
            else:
                rows = random.integers(len(data), size=len(data))
            keeps = self.slip not in ("drops weights", "draws by weight")
            members.append(base(data[rows] if keeps else data[rows].with_weights(None)))
        return Model(data.domain, self, members)

    def answer(self, data, *members):
        found = np.mean([s.predict(member, data).numbers for member in members], axis=0)
        return found.reshape(len(data), -1)


class Deciding(Slipping):
    """Naive Bayes with a rule of its own for the value."""

    def _fit(self, data):
        return Decider(data.domain, s.NaiveLearner(data, m=2), self.slip)


RULES = {
    "threshold": lambda p: np.where(p[:, -1] > 0.2, p.shape[1] - 1, p.argmax(axis=1)),
    "costs": lambda p: (p * np.arange(1, p.shape[1] + 1)).argmax(axis=1),
    "rare threshold": lambda p: np.where(p[:, -1] > 0.001, p.shape[1] - 1, p.argmax(axis=1)),
    "least probable": lambda p: p.argmin(axis=1),
    "always the first": lambda p: np.zeros(len(p), dtype=int),
    "off by one": lambda p: np.maximum(p.argmax(axis=1) - 1, 0),
    "threshold reversed": lambda p: np.where(
        abs(p[:, 0] - 0.5) < 0.3, p[:, 0] > 0.5, p.argmax(axis=1)
    ),
}


class Decider(s.Classifier):
    def __init__(self, domain, model, rule):
        self.domain = domain
        self.model = model
        self.rule = rule

    def _predict(self, data):
        p = s.predict(self.model, data, self.domain).probabilities
        return s.Prediction(p, values=RULES[self.rule](p))


class RowWise(Slipping):
    """Naive Bayes in the style of Orange 2, which sees to weights and unknowns itself."""

    discrete_only = True

    def __call__(self, data, weight=None):
        weights = data.weights if weight is None or self.slip == "ignores the argument" else weight
        counts = {}
        for row, x, y, w in zip(data, data.X, data.y, weights):
            if w and (y == y or self.slip == "learns unknown classes"):
                label = str(row.get_class()) if y == y else data.domain.class_var.values[0]
                for key in [(), *((v.name, str(row[v])) for v, c in zip(data.domain, x) if c == c)]:
                    added = w if self.slip == "overwrites" else counts.get((label, key), 0) + w
                    counts[label, key] = added
        return RowModel(data.domain, counts, self.slip)


class RowModel:
    def __init__(self, domain, counts, slip):
        self.domain = domain
        self.counts = counts
        self.slip = slip

    def __call__(self, row, mode=s.GetValue):
        keys = [(v.name, str(row[v])) for v in self.domain.features]
        odds = []
        for label in self.domain.class_var.values:
            size = self.counts.get((label, ()), 0)
            if self.slip == "trusts its dict":
                odds.append(size * np.prod([self.counts[label, key] for key in keys]))
            else:
                odds.append(
                    size
                    * np.prod([(self.counts.get((label, k), 0) + 1) / (size + 2) for k in keys])
                )
        p = np.array(odds) / sum(odds)
        at = RULES.get(self.slip, lambda p: p.argmax(axis=1))(p[None])[0]
        answers = s.Value(self.domain.class_var, int(at)), s.Distribution(self.domain.class_var, p)
        return (*answers, answers)[mode]


def best_two(data):
    return s.NaiveLearner(
        s.Table(s.Domain(sorted(data.domain.features)[:2], data.domain.class_var), data)
    )


def first_two(data):
    return s.NaiveLearner(s.Table(s.Domain(data.domain.features[:2], data.domain.class_var), data))


def first_half(data):
    return s.NaiveLearner(data.usable()[: len(data) // 2 + 1])


def rounded_classes(data):
    """Regresses on the positions of the classes."""
    data = data.usable()
    mean = np.average(data.y, weights=data.weights)
    odds = np.bincount(data.y.astype(int), data.weights, len(data.domain.class_var.values))
    odds = odds / (1 + abs(np.arange(len(odds)) - mean))
    return Model(data.domain, Fixed(), [odds / odds.sum()])


class Fixed(Slipping):
    def answer(self, data, p):
        return np.tile(p, (len(data), 1))


NUMBERS = {"task": "regression"}

SOUND = {
    "stump": Tree(depth=1),
    "shallow tree": Tree(depth=2),
    "full tree": Tree(),
    "regression tree": Tree(depth=3, **NUMBERS),
    "unweighted tree": Tree(depth=2, takes_weights=False),
    "tree of labels": Tree(depth=2, discrete_only=True),
    "1 neighbour": Neighbours(k=1),
    "3 neighbours": Neighbours(),
    "3 neighbours, regression": Neighbours(**NUMBERS),
    "neighbours by labels alone": Neighbours(discrete_only=True, uses_order=("rows",)),
    "nearest": Nearest(),
    "nearest skips unknowns": Nearest("skips unknowns", **NUMBERS),
    "nearest gives the prior for unknowns": Nearest("prior for unknowns"),
    "kernel": Kernel(),
    "kernel regression": Kernel(**NUMBERS),
    "ordered labels, stated": Kernel("labels as numbers", uses_order=("labels",)),
    "centroid": Centroid(),
    "linear": Linear(),
    "ridge regression": Linear(**NUMBERS),
    "bag": Bag(),
    "bag, regression": Bag(**NUMBERS),
    "bag that draws by weight": Bag("draws by weight"),
    "threshold": Deciding("threshold"),
    "costs": Deciding("costs"),
    "rare threshold, stated": Deciding("rare threshold", own_decisions=True),
    "row-wise": RowWise(),
    "row-wise threshold": RowWise("threshold"),
    "function": best_two,
}

#: Each with some words of a law that it breaks.
FAULTY = {
    "tree, labels as numbers": (Tree("labels as numbers", depth=2), "labels"),
    "full tree, labels as numbers": (Tree("labels as numbers"), "used as numbers"),
    "tree drops weights": (Tree("drops weights", depth=2), "Weights equal"),
    "full tree drops weights": (Tree("drops weights"), "Weights equal"),
    "tree counts rows": (Tree("counts rows"), "Weights equal"),
    "tree skips a feature": (Tree("skips the last feature"), "columns"),
    "regression tree skips a feature": (Tree("skips the last feature", **NUMBERS), "columns"),
    "1 neighbour, labels as numbers": (Neighbours("labels as numbers", k=1), "used as numbers"),
    "1 neighbour skips a feature": (Neighbours("skips the last feature", k=1), "columns"),
    "neighbours, labels as numbers": (
        Neighbours("labels as numbers", uses_order=("rows",)),
        "labels",
    ),
    "neighbours drop weights": (Neighbours("drops weights"), "Weights equal"),
    "neighbours' weights out of step": (Neighbours("weights out of step"), "order of the rows"),
    "neighbours scale by the batch": (Neighbours("scales by the batch"), "batch"),
    "NaN wins": (Nearest("NaN wins"), "One unknown"),
    "NaN wins in regression": (Nearest("NaN wins", **NUMBERS), "One unknown"),
    "NaN wins in predicted rows": (Nearest("NaN wins in predicted rows"), "One unknown"),
    "NaN wins among labels": (Nearest("NaN label wins"), "One unknown"),
    "NaN spreads through a scale": (Nearest("NaN spreads"), "One unknown"),
    "kernel, labels as numbers": (Kernel("labels as numbers", **NUMBERS), "labels"),
    "kernel forgets unknowns": (Kernel("forgets unknowns"), "valid"),
    "centroid, labels as numbers": (Centroid("labels as numbers"), "labels"),
    "centroid divides by rows": (Centroid("divides by rows"), "Weights equal"),
    "centroid forgets absent classes": (Centroid("forgets absent classes"), "valid"),
    "centroid has no prior": (Centroid("has no prior"), "class without rows"),
    "centroid imputes unweighted": (Centroid("imputes unweighted"), "Weights equal"),
    "ridge counts rows": (Linear("counts rows", **NUMBERS), "Weights equal"),
    "ridge squares weights": (Linear("squares weights", **NUMBERS), "Weights equal"),
    "ridge spares the wrong column": (Linear("spares the wrong column", **NUMBERS), "columns"),
    "ridge, labels as numbers": (Linear("labels as numbers", **NUMBERS), "labels"),
    "bag drops weights": (Bag("drops weights"), "Weights count"),
    "bag drops weights, regression": (Bag("drops weights", **NUMBERS), "Weights count"),
    "bag has no seed": (Bag("has no seed"), "Refitting"),
    "bag, labels as numbers": (Bag("labels as numbers"), "labels"),
    "least probable": (Deciding("least probable"), "value follows"),
    "always the first": (Deciding("always the first"), "value follows"),
    "off by one": (Deciding("off by one"), "value follows"),
    "threshold reversed": (Deciding("threshold reversed"), "value follows"),
    "row-wise, least probable": (RowWise("least probable"), "value follows"),
    "row-wise ignores the argument": (RowWise("ignores the argument"), "`weight` argument"),
    "row-wise learns unknown classes": (RowWise("learns unknown classes"), "unknown class"),
    "row-wise overwrites": (RowWise("overwrites"), "order of the rows"),
    "row-wise trusts its dict": (RowWise("trusts its dict"), "valid"),
    "function of the first features": (first_two, "columns"),
    "function of the first rows": (first_half, "order of the rows"),
    "classes as numbers": (rounded_classes, "labels are listed"),
}
