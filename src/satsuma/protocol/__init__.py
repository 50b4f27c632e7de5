"""What a learner and a classifier are: one path to train, and one to predict.

Start with `learner.py` and `classifier.py`. `predicting.py` has what happens around a model's
`_predict`. `guard.py`, `arguments.py` and `rowwise.py` serve the Orange 2 style, in which a learner
or a classifier overrides `__call__`.

A call is *inner* if it runs within another, as a base learner's does within a wrapper's. Only the
outermost call warns the user.
"""

from satsuma.protocol.classifier import TOLD_BY_TRAINING as TOLD_BY_TRAINING
from satsuma.protocol.classifier import Classifier as Classifier
from satsuma.protocol.classifier import ClassifierLike as ClassifierLike
from satsuma.protocol.classifier import PyClassifier as PyClassifier
from satsuma.protocol.classifier import predict as predict
from satsuma.protocol.copying import fresh as fresh
from satsuma.protocol.facts import TASKS as TASKS
from satsuma.protocol.facts import UNSTATED as UNSTATED
from satsuma.protocol.facts import check_not_the_class as check_not_the_class
from satsuma.protocol.facts import equals_the_class as equals_the_class
from satsuma.protocol.facts import require_table as require_table
from satsuma.protocol.facts import stated as stated
from satsuma.protocol.guard import call_of as call_of
from satsuma.protocol.learner import Learner as Learner
from satsuma.protocol.learner import LearnerLike as LearnerLike
from satsuma.protocol.learner import PyLearner as PyLearner
from satsuma.protocol.learner import answers_without_each_row as answers_without_each_row
from satsuma.protocol.learner import as_learner as as_learner
from satsuma.protocol.learner import fit as fit
from satsuma.protocol.predicting import domain_of as domain_of
from satsuma.protocol.prediction import TIE as TIE
from satsuma.protocol.prediction import GetBoth as GetBoth
from satsuma.protocol.prediction import GetProbabilities as GetProbabilities
from satsuma.protocol.prediction import GetValue as GetValue
from satsuma.protocol.prediction import Mode as Mode
from satsuma.protocol.prediction import Prediction as Prediction
from satsuma.protocol.prediction import most_probable as most_probable
from satsuma.protocol.settings import Configured as Configured
from satsuma.protocol.settings import name_of as name_of
from satsuma.protocol.settings import setting_paths as setting_paths
from satsuma.protocol.settings import source_of as source_of
from satsuma.protocol.settings import with_settings as with_settings
from satsuma.protocol.unseen import Far as Far
from satsuma.protocol.unseen import absent_labels as absent_labels
from satsuma.protocol.unseen import in_words as in_words
from satsuma.protocol.unseen import report_unseen as report_unseen
