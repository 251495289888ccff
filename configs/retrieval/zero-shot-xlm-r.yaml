# Table 6, Zero-shot: xlm-roberta-base.
extends: anveshana.yaml
model: FacebookAI/xlm-roberta-base
architecture: dot
zero_shot: true
output: models/zero-shot-xlm-r
