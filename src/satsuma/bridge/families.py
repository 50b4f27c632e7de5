"""Families of estimators that the bridge treats alike, by the names of their public classes.

Naming a class saves importing it, and works for libraries that are not installed.
"""

SEARCHES = ("BaseSearchCV",)
VOTING = ("VotingClassifier", "VotingRegressor")
STACKING = ("StackingClassifier", "StackingRegressor")
BAGGING = ("BaggingClassifier", "BaggingRegressor")
ADABOOST = ("AdaBoostClassifier", "AdaBoostRegressor")
FORESTS = (
    *("RandomForestClassifier", "RandomForestRegressor", "RandomTreesEmbedding"),
    *("ExtraTreesClassifier", "ExtraTreesRegressor"),
)
GRADIENT_BOOSTING = ("GradientBoostingClassifier", "GradientBoostingRegressor")
HISTOGRAM_BOOSTING = ("HistGradientBoostingClassifier", "HistGradientBoostingRegressor")
THRESHOLDS = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")
#: These hold a list of named parts.
COMPOSITES = ("Pipeline", "FeatureUnion", "ColumnTransformer", *VOTING, *STACKING)

ENCODERS = ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder")
IMPUTERS = ("SimpleImputer", "KNNImputer", "IterativeImputer")
VECTORIZERS = ("CountVectorizer", "HashingVectorizer")

GROUP_SPLITTERS = (
    *("GroupKFold", "StratifiedGroupKFold", "GroupShuffleSplit"),
    *("LeaveOneGroupOut", "LeavePGroupsOut"),
)


def is_a(part: object, *names: str) -> bool:
    """Whether a part is of one of these classes, or of a subclass."""
    return any(cls.__name__ in names for cls in type(part).__mro__)
