"""What joins the products to the training loop, and to their public data."""

from sandarbha.workflows.downloads import get_data
from sandarbha.workflows.legal import set_up_labeller
from sandarbha.workflows.search import build_index, open_index
from sandarbha.workflows.train import TrainedModel, train
from sandarbha.workflows.tune import TrialResult, tune

__all__ = ["TrainedModel", "TrialResult", "build_index", "get_data", "open_index", "set_up_labeller", "train", "tune"]
