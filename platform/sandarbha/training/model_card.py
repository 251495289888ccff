"""A trained model's README."""

import os
from typing import Any

import yaml


def dev_measures(manifest: dict[str, Any]) -> list[str]:
    return [name for name in dict.fromkeys(["loss", manifest["metric"]]) if name in manifest["best"]["all"]]


def model_card(name: str, manifest: dict[str, Any], usage: str) -> str:
    base, measures = manifest["base"]["name"], dev_measures(manifest)
    library = manifest.get("library", "transformers")
    front = {"library_name": library, "language": manifest["languages"], "tags": [manifest["config"]["task"]]}
    made = f"fine-tuned with Sandarbha for {manifest['steps']:,} steps in {manifest['precision']}"
    if manifest["base"]["revision"] and not (os.path.isabs(base) or "://" in base):
        front["base_model"] = base
    scores = [
        f"| {group} | {best['step']} | {' | '.join(f'{best[name]:.3f}' for name in measures)} |"
        for group, best in manifest["best"].items()
        if measures
    ]
    table = [f"| Dev set | Best step | {' | '.join(measures)} |", "|---" * (2 + len(measures)) + "|", *scores]
    parts = [
        f"---\n{yaml.safe_dump(front)}---",
        f"# {name}",
        f"`{base}`, {made if manifest['steps'] else 'set up by Sandarbha without fine-tuning'}. "
        "The licences of that model and of the training data apply. `manifest.json` has the input hashes and counts.",
        "\n".join(table) if scores else "There were no dev rows, so these are the last step's weights.",
        usage,
        f"## Recipe\n\n```yaml\n{yaml.safe_dump(manifest['config'], sort_keys=False, allow_unicode=True)}```\n",
    ]
    return "\n\n".join(parts)
