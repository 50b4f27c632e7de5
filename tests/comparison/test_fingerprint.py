"""Each case is a script that defines `it`. In `«old|new»`, the second is after an edit."""

import importlib
import os
import re
import subprocess
import sys
import types

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import satsuma as s
from satsuma.comparison.fingerprint import Fingerprint
from tests.tables import ROOT

HEAD = """
import abc, attrs, collections, contextlib, dataclasses, enum, functools, logging, math, os
import random, re, sys, threading, types, typing
import numpy as np
from satsuma import *
"""
SKLEARN = """
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
"""
# From Python 3.13, some classes know their line number. `exec` keeps it the same.
EDITS = {
    "setting": "it = NaiveLearner(m=«1|2»)",
    "kind of number": "it = [«1|1.0», 0]",
    "truth value": "it = [«1|True»]",
    "commas": "it = «['a', 'b']|[\"a','b\"]»",
    "inner setting": "it = TunedLearner(SmallLearner(), {'m': range(1, «5|6»)})",
    "inner score": "it = TunedLearner(SmallLearner(), {'m': [1]}, score=«AUC|CA»)",
    "score's option": "it = TunedLearner(SmallLearner(), {'m': [1]}, F1.using(target=«0|1»))",
    "later attribute": "it = NaiveLearner()\nit.extra = «1|2»",
    "method": "class A(Learner):\n def _fit(self, d): return d[«1|2»:]\nit = A()",
    "own call": "class A(Learner):\n def __call__(s, d, w=None): return «1|2»\nit = A()",
    "own model": "class M(Classifier):\n def __call__(s, r): return «1|2»\nit = lambda d: M()",
    "own scorer": "class A(Scorer):\n def __call__(s, f, d): return «1|2»\nit = A()",
    "own score": "@score(higher_is_better=True)\ndef it(tested): return «1|2»",
    "operator": "it = lambda d: d «+|-» 1",
    "called name": "it = lambda d: d.«min|max»()",
    "nested code": "it = lambda d: [lambda: x * «1|2» for x in d]",
    "base class": "class A:\n def f(self): «1|return 1»\nclass B(A, Learner): ...\nit = B()",
    "class attribute": "class A(Learner): m = 1\nA.m = «1|2»\nit = A()",
    "property": "class A:\n @property\n def f(self): return «1|2»\nit = A()",
    "cached property": "class A:\n @functools.cached_property\n def f(self): return «1|2»\nit = A",
    "static method": "class A:\n @staticmethod\n def f(): return «1|2»\nit = A()",
    "class method": "class A:\n @classmethod\n def f(cls): return «1|2»\nit = A.f",
    "super": "class A(NaiveLearner):\n def _fit(s, d): return super()._fit(d[«1|2»:])\nit = A()",
    "abstract": "class A(abc.ABC):\n @abc.abstractmethod\n def f(s): return «1|2»\nit = A",
    "generic": "T = typing.TypeVar('T')\nclass A(typing.Generic[T]): m = «1|2»\nit = A()",
    "slots": "class A: __slots__ = 'm',\nit = A()\nit.m = «1|2»",
    "hidden state": "class A:\n def __getstate__(s): return {}\nit = A()\nit.m = «1|2»",
    "dataclass": "@dataclasses.dataclass\nclass A(Learner):\n m: int = «1|2»\nit = lambda: A()",
    "factory": "@dataclasses.dataclass\nclass A:\n m: list = dataclasses.field("
    "default_factory=lambda: «1|2»)\nit = A",
    "attrs": "@attrs.frozen\nclass A:\n m: int | None = attrs.field(default=«1|2»)\nit = A",
    "named tuple": "exec('class A(typing.NamedTuple): m: int = «1|2»')\nit = A",
    "enum": "class A(enum.Enum): m = «1|2»\nit = lambda d: A.m",
    "made class": "it = types.new_class('A', (), {}, lambda d: d.update(m=«1|2»))",
    "helper": "def a(): return «1|2»\ndef b(): return a()\ndef it(d): return b()",
    "recursion": "def a(): return it(«1|2»)\ndef it(d): return a()",
    "cached helper": "@functools.cache\ndef a(): return «1|2»\nit = lambda d: a()",
    "context manager": "@contextlib.contextmanager\ndef a(): yield «1|2»\nit = lambda d: a()",
    "vectorized": "a = np.vectorize(lambda x: «1|2»)\nit = lambda d: a(d)",
    "statistic": "@statistic(merge=np.«add|maximum»)\ndef a(d): return 1\nit = lambda d: a(d)",
    "wrapped library function": "it = functools.wraps(fit)(lambda d: «1|2»)",
    "global": "M = «1|2»\nit = lambda d: M",
    "global in a class body": "M = «1|2»\nexec('def it(d):\\n class A: m = M')",
    "global in a comprehension": "M = «1|2»\nit = lambda d: [M for _ in d]",
    "changed dict": "C = {'a': [1, {'x', 'y', 'z'}]}\nC['a'][0] = «1|2»\nit = lambda d: C",
    "order of a dict": "it = «dict(a=1, b=2)|dict(b=2, a=1)»",
    "set in code": "it = lambda d: d in {'a', 'b', 'c', «'d'|'e'»}",
    "default dict": "it = collections.defaultdict(lambda: «1|2»)",
    "middle of an array": "A = np.zeros(5000)\nA[2500] = «0|1e-300»\nit = lambda d: A",
    "shape of an array": "it = np.zeros(«(2, 3)|(3, 2)»)",
    "masked array": "it = np.ma.array([1, 2], mask=[0, «0|1»])",
    "frame": "import pandas\nit = pandas.DataFrame({'a': ['x', «'y'|'z'»], 'b': [1, 2]})",
    "pattern": "it = re.compile('«a|b»')",
    "table": "D = Table('iris')[«1|2»:]\nit = lambda d: D",
    "model": "M = NaiveLearner(Table('zoo')[«1|2»:])\nit = lambda d: M",
    "alias": "from numpy import «sin|cos» as f\nit = lambda d: f(d)",
    "scipy": "from scipy.special import «expit|logit» as f\nfrom scipy.stats import norm\n"
    "it = lambda d: f(norm.pdf(d))",
    "distribution": "from scipy.stats import «norm|t» as f\nit = lambda d: f.pdf(d)",
    "shadowed builtin": "«|max = min»\nit = lambda d: max(d)",
    "default": "def it(d, m=«1|2»): ...",
    "keyword default": "def it(d, *, m=«1|2»): ...",
    "function's attribute": "def it(d): return it.m\nit.m = «1|2»",
    "closure": "it = (lambda m: lambda d: m)(«1|2»)",
    "closed-over array": "it = (lambda m: lambda d: m)(np.arange(«2|3»))",
    "closure not yet filled": "def f():\n return lambda: m + «1|2»\n m = 1\nit = f()",
    "partial": "it = functools.partial(lambda d, m: m, m=«1|2»)",
    "partial's function": "it = functools.partial(lambda d, m: «m|-m», m=1)",
    "bound method": "it = NaiveLearner(m=«1|2»).__call__",
    "generator": "it = np.random.default_rng(«1|2»)",
    "repr": "class A:\n def __repr__(self): return '«a|b»'\nit = A()",
    "keyword": "it = lambda d: f(«a|b»=1)",
    "format": "it = lambda d: f'{d«!r|!s»}'",
    "class of a setting": "class A: ...\nclass B: ...\nit = «A|B»()",
    "name that a helper sets": "class A:\n def __init__(s): s.name = '«a|b»'\nit = A",
    "name that a helper takes": "class A:\n def __init__(s, name='«a|b»'): pass\nit = A",
    "name of another thing": "it = types.SimpleNamespace(name='«a|b»')",
    "docstring of a function": "def it(d):\n '«Fit|Train» it.'\n return 'Fit it.'",
    "docstring that is added": "def it(d):\n «|'Fit it.'»\n return d[1:], None",
    "docstring of a cached function": "@functools.cache\ndef it():\n '«a|b»'\n return 1",
    "name set in code": "class A(Learner):\n def __init__(s): s.name = '«a|b»'\nit = A()",
    "name passed in code": "class A(NaiveLearner):\n"
    " def __init__(s): super().__init__(name='«a|b»')\nit = A()",
    "docstring of a score": "@score(higher_is_better=True)\ndef it(t):\n '«a|b»'\n return 1",
    "docstring inside code": "exec('def it(d):\\n class M:\\n  \"«a|b»\"')",
    "kind of parameter": "def it(d, «*|**»rest): ...",
    "key like Python's own": "it = {'__doc__': «1|2»}",
    "learner that is a dict": "class A(Learner, dict): ...\nit = A(m=«1|2»)",
    "own generator": "it = lambda d: np.random.default_rng(«1|2»).random()",
    "log and lock": "L, K = logging.getLogger('a'), threading.Lock()\n"
    "it = lambda d: print(L, K, os.environ, «1|2», file=sys.stderr)",
    "late library": "def it(d):\n from math import «sin|cos» as f\n import no_such_module",
    "estimator": SKLEARN + "it = SklearnLearner(RandomForestClassifier(max_depth=«1|2»))",
    "search": SKLEARN + "it = GridSearchCV(SVC(), {'C': [1]}, cv=KFold(«3|4»))",
    "pipeline": SKLEARN + "it = make_pipeline(FunctionTransformer(lambda X: X * «1|2»), SVC())",
    "own estimator": SKLEARN + "class A(ClassifierMixin, BaseEstimator):\n"
    " def fit(s, X, y, sample_weight=None): return «1|2»\nit = SklearnLearner(A())",
}


def versions(script):
    return [re.sub("«(.*?)\\|(.*?)»", side, script) for side in (r"\1", r"\2")]


def digest_of(script):
    namespace = {"__name__": "__main__"}
    exec(HEAD + script, namespace)
    return Fingerprint(namespace["it"]).digest


def all_digests():
    return {name: digest_of(versions(script)[0]) for name, script in EDITS.items()}


@pytest.mark.parametrize("script", EDITS.values(), ids=EDITS)
def test_an_edit_changes_the_fingerprint_and_a_comment_does_not(script):
    old, new = versions(script)
    assert digest_of(new) != digest_of(old) == digest_of(f"# a remark\n\nunused = 1\n{old}")


@pytest.mark.slow
def test_a_new_process_with_another_hash_seed_agrees():
    script = f"from {__name__} import all_digests; print(all_digests())"
    environment = os.environ | {"PYTHONHASHSEED": "17"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=ROOT)
    assert eval(printed) == all_digests()


@pytest.mark.parametrize(
    "script",
    [
        "it = lambda d: globals()['helper'](d)",
        "it = lambda d: eval('helper')",
        "it = lambda d: sys.modules[__name__].helper",
        "import importlib\nit = lambda d: importlib.import_module('helpers')",
        "def it(d):\n import importlib\n importlib.import_module('helpers')",
        "def it(d):\n import sys\n sys.modules['helpers']",
        "it = lambda d: Learner.__subclasses__()",
        "it = functools.reduce(lambda inner, _: [inner], range(5000), [])",
    ],
)
def test_what_cannot_be_followed_has_no_fingerprint(script):
    with pytest.raises((ValueError, RecursionError)):
        digest_of(script)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Writes files into a folder on the path, and forgets what was imported from there."""

    def write(files, folder="mine"):
        monkeypatch.syspath_prepend(tmp_path / folder)
        for name, text in files.items():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).write_text(text)
        forget()

    def forget():
        for name in [name for name in sys.modules if name.startswith("kit")]:
            del sys.modules[name]
        importlib.invalidate_caches()

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield write
    forget()


@pytest.mark.parametrize(
    "script",
    [
        "from kit.tools import helper as it",
        "import kit.tools\nit = lambda d: kit.tools.helper()",
        "from kit import tools\nit = lambda d: getattr(tools, 'helper')()",
        "def it(d):\n import kit.tools",
        "def it(d):\n from kit.tools import helper",
        "from kit.tools import late as it",
    ],
)
def test_a_users_modules_are_followed(install, script):
    tools = "from kit import sizes\ndef helper(): return sizes.M\ndef late(): from .sizes import M"
    digests = []
    for size in (1, 1, 2):
        install({"kit/__init__.py": "", "kit/tools.py": tools, "kit/sizes.py": f"M = {size}"})
        digests.append(digest_of(script))
    assert digests[0] == digests[1] != digests[2]


def test_a_library_counts_by_its_version(install):
    def digest(version):
        install({"kit.py": f"__version__ = {version!r}\ndef helper(): ..."}, "site-packages")
        return digest_of("from kit import helper as it")

    assert digest("1") == digest("1") != digest("2")


@pytest.mark.parametrize(
    "script",
    [
        "class A(Learner):\n '«a|b»'\nit = A()",
        "it = BaggedLearner(NaiveLearner(name='«a|b»'), name='«c|d»')",
        "class A(Learner): name = '«a|b»'\nit = A()",
        "class A(Learner):\n def __init__(s, m=1, name='«a|b»'): s.name = name\nit = A()",
        "@dataclasses.dataclass\nclass A(Learner):\n name: str = '«a|b»'\nit = A()",
        "@attrs.define\nclass A(Learner):\n name: str = '«a|b»'\nit = A()",
        "class «A|B»(Learner): ...\nit = «A|B»()",
        "def «a|b»(d): ...\nit = «a|b»\nit.name = '«a|b»'",
        "np.random.seed(«1|2»)\nrandom.seed(«1|2»)\nit = np.random.rand, random.random",
        "K = threading.Lock(), (x for x in '«a|b»')\nit = lambda d: K",
    ],
)
def test_a_class_docstring_names_and_what_is_left_to_the_check_do_not_count(script):
    old, new = versions(script)
    assert digest_of(old) == digest_of(new)


def test_a_patched_library_class_counts_by_the_patch(monkeypatch):
    before = Fingerprint(s.NaiveLearner()).digest
    monkeypatch.setattr(s.NaiveLearner, "_fit", lambda self, data: None)
    assert Fingerprint(s.NaiveLearner()).digest != before


def test_a_helper_redefined_in_a_later_cell_of_ipython_is_seen(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", types.ModuleType("__main__"))
    shell, digests = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}})), []
    shell.run_cell("import satsuma\nclass A(satsuma.Learner):\n def _fit(s, d): return helper()")
    for size in (1, 2, 1):
        shell.run_cell(f"def helper(): return {size}", store_history=True)
        digests.append(Fingerprint(shell.user_ns["A"]()).digest)
    assert digests[0] == digests[2] != digests[1]


def test_every_part_of_a_table_counts_but_not_how_it_was_made(iris):
    domain, ones = iris.domain, np.ones(150)
    relabelled = s.Domain(domain.features, s.Discrete("iris", list("abc")))
    tables = [
        *(iris, iris[::-1], iris[1:], iris.select("petal width"), iris.with_class("petal width")),
        *(iris.with_weights(2 * ones), iris.with_weights(3 * ones), iris.with_groups(ones)),
        *(iris.with_groups(["a"] * 150), iris.with_groups(["a"] * 149 + ["b"])),
        iris.with_column("petal width", iris["petal width"] + 1e-12),
        *(s.Table.from_numpy(iris.X, iris.y, x) for x in (domain, relabelled)),
        s.Normalize()(iris),
    ]
    assert len({Fingerprint(table).digest for table in tables}) == len(tables)
    s.cross_validation([s.NaiveLearner], iris)
    assert Fingerprint(iris[::-1][::-1]).digest == Fingerprint(s.Table("iris")).digest
    assert Fingerprint(iris).digest == Fingerprint(s.Table("iris")).digest


def test_a_method_called_eval_is_not_taken_for_the_builtin():
    def method(model):
        model.eval()  # eval mode

    assert Fingerprint(method).digest


def test_the_builtin_eval_is_found_beside_a_method_of_that_name():
    def both(model):
        return model.eval(), eval("helper")

    with pytest.raises(ValueError, match="it uses eval"):
        Fingerprint(both)
