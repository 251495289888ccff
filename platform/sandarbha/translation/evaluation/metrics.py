"""Which metrics to compute, and with which models."""

import logging
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from sandarbha.errors import UserError, require_extra
from sandarbha.evaluation.bertscore import BertScore
from sandarbha.evaluation.bleu_chrf import Bleu, Chrf
from sandarbha.evaluation.metric import Metric
from sandarbha.files.configs import ConfigSection
from sandarbha.text.languages import Language
from sandarbha.translation.evaluation.blonde import Blonde
from sandarbha.translation.evaluation.comet import Comet

log = logging.getLogger(__name__)


def _names(given: Any) -> list[str]:
    spelt = " ".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    return list(dict.fromkeys(spelt.lower().replace(",", " ").replace("+", "").split()))


Name = Literal["bleu", "chrf", "comet", "bertscore", "blonde", "dblonde"]


class Metrics(ConfigSection):
    metrics: Annotated[list[Name], BeforeValidator(_names)] = Field(default=["bleu", "chrf"], min_length=1)
    comet_model: str = "Unbabel/wmt22-comet-da"
    bertscore_model: str | None = None  # by default roberta-large for English, and else multilingual BERT
    bertscore_layer: PositiveInt | None = None

    def open(self, target: Language, references: Sequence[str], sources: Sequence[str] | None) -> dict[str, Metric]:
        require_extra("translate", "sacrebleu", "indicnlp")
        opened: dict[str, Metric] = {}
        for name in self.metrics:
            if name == "bleu":
                opened[name] = Bleu(target, references)
            elif name == "chrf":
                opened[name] = Chrf(references)
            elif name == "bertscore":
                opened[name] = BertScore(target, references, self.bertscore_model, self.bertscore_layer)
            elif name == "comet":
                if sources is None:
                    raise UserError("COMET reads the source too. Give it with --source.")
                opened[name] = Comet(sources, references, self.comet_model)
            elif target.code == "en":
                opened[name] = Blonde(references, discourse_only=name == "dblonde")
            else:
                log.warning("%s is for English, so it is left out for %s.", name, target.name)
        return opened
