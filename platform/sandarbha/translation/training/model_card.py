"""The part of a translator's model card that says how to call it."""

from typing import Any

from sandarbha.models.seq2seq.codec import Codec
from sandarbha.text.languages import get_direction


def usage(translator: dict[str, Any], codec: Codec) -> str:
    source, target = get_direction(translator["directions"][0])
    unit = f"paragraphs of up to {longest} tokens" if (longest := translator["paragraph_tokens"]) else "sentences"
    scripts = (
        " Indic text goes in and comes out in Devanagari, which `sandarbha translate` maps for you."
        if translator["unify_scripts"]
        else ""
    )
    return f"""## Use

It translates {unit}: {", ".join(translator["directions"])}.{scripts}

```sh
sandarbha translate FILE --model FOLDER --from {source.code} --to {target.code}
```

In transformers, from {source.name} to {target.name}, with the ids of the tags written out:

```python
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSeq2SeqLM.from_pretrained(folder)
source = {codec.before} + tokenizer(text, add_special_tokens=False).input_ids + {codec.after}
start = {codec.start}
ids = model.generate(torch.tensor([source]), decoder_input_ids=torch.tensor([start]), decoder_start_token_id=start[0])
translation = tokenizer.decode(ids[0, len(start) : -1], skip_special_tokens=True)
```"""
