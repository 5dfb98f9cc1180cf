import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from chaidweb import ChaidClassifier, ChaidRegressor, Settings

X = np.random.default_rng(0).integers(0, 2, (800, 3))
BOTH = X[:, 0] & X[:, 1]


@pytest.mark.parametrize("classes", [[10, 2], [False, True], ["yes", "Yes"], ["b", "01"], [1.0, 0.0]])
def test_classes_keep_their_type_and_probabilities_their_order(classes):
    y = np.array(classes)[BOTH]

    model = pickle.loads(pickle.dumps(ChaidClassifier().fit(X, y)))

    assert model.classes_.tolist() == sorted(classes)
    assert model.predict(X).dtype == y.dtype
    assert (model.predict(X) == y).all()
    assert (model.predict_proba(X) == (y[:, None] == model.classes_)).all()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("sizes", [{}, {"min_parent": 10, "min_child": 5}], ids=["default", "small"])
@pytest.mark.parametrize("estimator", [ChaidClassifier, ChaidRegressor])
def test_scikit_learns_own_checks_pass(estimator, sizes):
    checks = check_estimator(estimator(**sizes), on_fail=None, on_skip=None)

    assert len(checks) > 50
    assert [(each["check_name"], each["exception"]) for each in checks if each["status"] == "failed"] == []


def test_a_grid_search_over_a_pipeline_finds_the_depth_that_is_needed():
    pipeline = make_pipeline(SimpleImputer(), ChaidClassifier())

    search = GridSearchCV(pipeline, {"chaidclassifier__max_depth": np.arange(3)}, scoring="roc_auc", cv=3)

    assert search.fit(X, BOTH).best_params_ == {"chaidclassifier__max_depth": 2}


def test_a_regressor_cross_validates_on_a_frame_with_text():
    frame = pd.DataFrame({"target": np.array(["north", None])[X[:, 0]], "size": X[:, 1]})

    assert cross_val_score(ChaidRegressor(), frame, 2 * X[:, 0] + X[:, 1], cv=3) == pytest.approx(1)
    assert list(frame) == ["target", "size"]


@pytest.mark.parametrize("scale", [1, 0.37])
def test_sample_weight_weights_the_means(scale):
    weights = (1 + 2 * BOTH) * scale

    model = ChaidRegressor(max_depth=0).fit(X, BOTH, sample_weight=weights)

    assert model.predict(X[:1]) == pytest.approx(np.average(BOTH, weights=weights))


def test_costs_name_a_class_of_floats_by_its_number():
    model = ChaidClassifier(max_depth=0, costs=[{"actual": 1, "predicted": 0, "cost": 9}])

    assert model.fit(X, BOTH * 1.0).predict(X[:1]) == [1]


def test_the_parameters_are_the_settings():
    assert ChaidClassifier().get_params()["missing"] == Settings(target="y").missing
    for method, depth in {"chaid": 3, "cart": 5, "c45": 30}.items():
        assert ChaidClassifier(method=method).fit(X, BOTH).result_.settings.max_depth == depth
    with pytest.raises(TypeError, match="depth"):
        ChaidClassifier(depth=2)
    with pytest.raises(ValueError, match="max_depth"):
        ChaidClassifier(max_depth=-1).fit(X, BOTH)


@pytest.mark.parametrize("method", ["cart", "quest", "c45"])
def test_each_method_classifies_and_only_cart_regresses(method):
    assert (ChaidClassifier(method=method).fit(X, BOTH).predict(X) == BOTH).all()
    if method == "cart":
        assert ChaidRegressor(method=method).fit(X, BOTH * 2.5).predict(X) == pytest.approx(BOTH * 2.5)
    else:
        with pytest.raises(ValueError, match="scale"):
            ChaidRegressor(method=method).fit(X, BOTH * 2.5)


def test_priors_move_the_prediction_but_not_the_probabilities():
    model = ChaidClassifier(method="cart", max_depth=0, priors={0: 0.1, 1: 0.9}).fit(X, BOTH)

    assert model.predict(X[:1]) == [1]
    assert model.predict_proba(X[:1])[0, 1] == pytest.approx(BOTH.mean())
