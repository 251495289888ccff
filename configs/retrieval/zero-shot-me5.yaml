# Table 6, Zero-shot: intfloat/multilingual-e5-base.
extends: anveshana.yaml
model: intfloat/multilingual-e5-base
architecture: infonce  # so, by cosine
zero_shot: true
output: models/zero-shot-me5
