"""Jobs that span packages: training and sweeping any product's recipe, fetching public data, and the full chain.

The products do not import each other, so whatever needs two of them, such as a search that translates, is here too.
"""

from sandarbha.workflows.downloads import get_data
from sandarbha.workflows.legal import set_up_labeller
from sandarbha.workflows.search import ask, build_index, open_index
from sandarbha.workflows.train import TrainedModel, train
from sandarbha.workflows.tune import TrialResult, tune

__all__ = [
    "TrainedModel",
    "TrialResult",
    "ask",
    "build_index",
    "get_data",
    "open_index",
    "set_up_labeller",
    "train",
    "tune",
]
