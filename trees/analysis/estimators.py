"""Trees of any method as scikit-learn estimators."""

from inspect import Parameter, Signature
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from trees.analysis.api import analyze
from trees.base.errors import InputError
from trees.base.names import caseless
from trees.base.variable import number_label
from trees.growing.settings import METHOD_KEYS, Settings
from trees.scoring.predicting import frame_leaves
from trees.scoring.scored import outcomes
from trees.sources.values.typing_step import unique_names

# `fit` is given the other three. None stands for the method's own default, or for an empty mapping.
_DEFAULTS = {
    name: None if field.default_factory or name in METHOD_KEYS else field.default
    for name, field in Settings.model_fields.items()
    if name not in ("target", "frequency", "weight")
}


class _Chaid(BaseEstimator):  # type: ignore[misc]
    def __init__(self, **settings: Any) -> None:
        if unknown := settings.keys() - _DEFAULTS.keys():
            raise TypeError(f"{type(self).__name__} has no parameter {min(unknown)!r}.")
        for name, value in (_DEFAULTS | settings).items():
            setattr(self, name, value)

    # scikit-learn reads the parameters from here.
    __init__.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter("self", Parameter.POSITIONAL_OR_KEYWORD),
            *(Parameter(name, Parameter.KEYWORD_ONLY, default=value) for name, value in _DEFAULTS.items()),
        ]
    )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    @property
    def _keeps_large_nodes(self) -> bool:
        """With the default smallest child, scikit-learn's test tables of 200 rows can hardly be split."""
        return bool(self.min_child == _DEFAULTS["min_child"])

    def apply(self, X: Any) -> NDArray[np.int32]:
        """Each row's leaf id."""
        check_is_fitted(self)
        return frame_leaves(self.result_, self._frame(X, reset=False))

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        X = X.to_pandas() if hasattr(X, "to_pandas") else X
        if not isinstance(X, pd.DataFrame):
            X = check_array(
                np.array(X, object) if isinstance(X, list) else X, dtype=None, ensure_all_finite=False
            )
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        return pd.DataFrame(X).infer_objects().set_axis(list(names), axis="columns")

    def _grow(self, X: Any, y: Any, values: Any, level: str, sample_weight: Any) -> Self:
        """`values` are those of `y`, as the tree is to have them."""
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, values, sample_weight)
        if len(frame) == 1:
            raise InputError("A tree needs more than 1 sample.")
        name = getattr(y, "name", None)
        *_, target, weight = unique_names([*frame, name if isinstance(name, str) else "target", "weight"])[0]
        settings = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params(deep=False).items()
            if value is not None
        }
        columns = dict(settings.get("columns", {}))
        columns[target] = {"level": level, **dict(columns.get(target, {}))}
        frame[target] = values
        if sample_weight is not None:
            frame[weight] = weights = column_or_1d(sample_weight, dtype=float)
            if not (weights >= 0).all():
                raise InputError("sample_weight must be numbers that are not negative.")
            if not weights.any():
                raise InputError("Every sample_weight is zero, which leaves no rows.")
            settings["weight" if (weights % 1).any() else "frequency"] = weight
        self.result_ = analyze(frame, {**settings, "target": target, "columns": columns})
        return self


class ChaidClassifier(ClassifierMixin, _Chaid):  # type: ignore[misc]
    """A tree of classes, by CHAID or another `method`.

    The parameters are the settings of `analyze`, where None means the method's default.
    `result_` is its result.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self._keeps_large_nodes
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        given = column_or_1d(y, warn=True)
        if pd.isna(given).any():
            raise InputError("y has missing values. Leave out those rows.")
        check_classification_targets(given)
        self.classes_, codes = np.unique(given, return_inverse=True)
        self._labels = [number_label(c) if isinstance(c, float) else str(c) for c in self.classes_.tolist()]
        if len(set(map(caseless, self._labels)) - {""}) < len(self._labels):  # which reading would merge
            self._labels = [f"{code}: {label}" for code, label in enumerate(self._labels)]
        classes = pd.Categorical.from_codes(codes, pd.Index(self._labels), ordered=True)
        return self._grow(X, y, classes, "nominal", sample_weight)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        leaves = self.apply(X)
        shares = np.zeros((len(self.result_.tree.nodes), len(self.classes_)))
        by_class = list(outcomes(self.result_.tree).values())[1 : 1 + len(self._positions())]
        shares[:, self._positions()] = np.transpose(by_class)
        return shares[leaves]

    def predict(self, X: Any) -> NDArray[Any]:
        """The cheapest class, which without `costs` and `priors` is the likeliest."""
        leaves, tree = self.apply(X), self.result_.tree
        by_node: NDArray[Any] = self.classes_[self._positions()][list(map(tree.predicted_class, tree.nodes))]
        return by_node[leaves]

    def _positions(self) -> list[int]:
        """Where each of the tree's classes is in `classes_`; an `order` may have moved them."""
        keys = list(map(caseless, self._labels))
        return [keys.index(caseless(label)) for label in self.result_.tree.target.labels]


class ChaidRegressor(RegressorMixin, _Chaid):  # type: ignore[misc]
    """A tree of means, by CHAID or with `method="cart"`. QUEST and C4.5 predict only classes.

    The parameters are the settings of `analyze`, where None means the method's default.
    `result_` is its result.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = self._keeps_large_nodes
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        values = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")
        return self._grow(X, y, values, "scale", sample_weight)

    def predict(self, X: Any) -> NDArray[np.float64]:
        leaves = self.apply(X)
        return np.array([node.summary.mean for node in self.result_.tree.nodes])[leaves]
