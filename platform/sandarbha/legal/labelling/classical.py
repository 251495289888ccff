"""The classifiers over fixed features: the CRF, and the thesis's table 5.3."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandarbha.errors import UserError, require_extra
from sandarbha.legal.labelling.crf import UNLABELLED, Crf, fit_crf
from sandarbha.legal.labelling.features import Design

Predict = Callable[[Design], NDArray[Any]]

_FILES = {"crf": "crf.npz", "xgboost": "xgboost.json"}
_TRUSTED = ["sklearn.tree._tree.Tree"]


def _file(folder: Path, classifier: str) -> Path:
    return folder / _FILES.get(classifier, "classifier.skops")


def require_classifier(classifier: str) -> None:
    if classifier in ("logistic", "forest", "svm", "xgboost"):
        require_extra("legal", "xgboost" if classifier == "xgboost" else "skops")


def _estimator(classifier: str, seed: int, threads: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    if classifier == "xgboost":
        from xgboost import XGBClassifier

        return XGBClassifier(
            n_estimators=200, learning_rate=0.1, colsample_bytree=0.3, random_state=seed, n_jobs=threads
        )
    if classifier == "forest":
        return RandomForestClassifier(300, random_state=seed, n_jobs=threads)
    return LinearSVC(random_state=seed) if classifier == "svm" else LogisticRegression(C=10, max_iter=500)


def _rows(design: Design) -> Any:
    """scikit-learn takes only 32-bit indices."""
    rows = design.whole()
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return rows


def fit_classifier(
    folder: Path, classifier: str, design: Design, labels: NDArray[Any], chained: bool, seed: int, threads: int
) -> None:
    """Every label from 0 to the highest must occur."""
    file = _file(folder, classifier)
    if classifier == "crf":
        model = fit_crf(design, labels, labels.max() + 1, chained)
        np.savez(file, allow_pickle=False, **{name: own.astype(np.float32) for name, own in model._asdict().items()})
        return
    known = labels != UNLABELLED
    estimator = _estimator(classifier, seed, threads).fit(_rows(design)[known], labels[known])
    if classifier == "xgboost":
        estimator.save_model(file)
    else:
        from skops.io import dump

        dump(estimator, file)


def load_classifier(folder: Path, classifier: str) -> Predict:
    require_classifier(classifier)
    if classifier == "crf":
        return Crf(**np.load(_file(folder, classifier))).probabilities
    if classifier == "xgboost":
        (estimator := _estimator(classifier, 0, 1)).load_model(_file(folder, classifier))
    else:
        from skops.io import exceptions, load

        try:
            estimator = load(_file(folder, classifier), trusted=_TRUSTED)
        except exceptions.UntrustedTypesFoundException as error:
            raise UserError(f"{folder}: holds objects that Sandarbha does not write, so it is not opened.") from error
    if classifier != "svm":
        return lambda design: estimator.predict_proba(_rows(design))

    def of_margins(design: Design) -> NDArray[Any]:
        from scipy.special import softmax

        margins = estimator.decision_function(_rows(design))
        return np.asarray(softmax(margins if margins.ndim == 2 else np.stack([-margins, margins], axis=1), axis=1))

    return of_margins
