"""The neural labellers."""

import pytest
import torch

from sandarbha.legal.labelling.networks import ContextHead
from tests.legal.samples import fold_accuracy


@pytest.mark.parametrize("context", ["sides", "window", "document"])
def test_context_never_crosses_documents(context):
    torch.manual_seed(0)
    head, vectors = ContextHead(8, 3, context, 1 if context == "sides" else 5, 0), torch.randn(20, 8)
    together = head(vectors, [7, 13])
    torch.testing.assert_close(together, torch.cat([head(vectors[:7], [7]), head(vectors[7:], [13])]))
    changed = (head(vectors + torch.eye(20)[:, 7:8], [7, 13]) != together).any(dim=1).nonzero().flatten().tolist()
    assert changed[0] == 7 and changed[-1] in {"sides": [8], "window": [12], "document": range(13, 20)}[context]


@pytest.mark.slow
@pytest.mark.parametrize(("classifier", "context"), [("cnn", "sides"), ("bilstm", "document")])
def test_the_word_networks_learn(toy_folder, shared_ray, classifier, context):
    assert fold_accuracy(toy_folder, f"classifier={classifier}", f"context={context}") > 0.93
