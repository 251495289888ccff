"""A script for COMET's own Python. It replaces a JSON file of segments with their scores."""

import json
import sys
from pathlib import Path


def _score(name: str, file: Path) -> None:
    import torch
    from comet import download_model, load_from_checkpoint

    place = Path(name).expanduser()
    checkpoint = next(place.glob("**/*.ckpt"), place) if place.is_dir() else place
    model = load_from_checkpoint(str(checkpoint) if place.exists() else download_model(name))
    segments, limit = json.loads(file.read_text()), model.encoder.max_positions - 2
    texts = [text for segment in segments for text in segment.values()]
    cut = sum(len(ids) > limit for ids in model.encoder.tokenizer(texts)["input_ids"])
    scores = model.predict(segments, gpus=int(torch.cuda.is_available()), progress_bar=False, num_workers=0).scores
    file.write_text(json.dumps({"scores": scores, "cut": cut, "limit": limit}))


if __name__ == "__main__":
    _score(sys.argv[1], Path(sys.argv[2]))
