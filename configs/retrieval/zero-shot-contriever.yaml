# Table 6, Zero-shot: monolingual-Contriever_eng.
extends: anveshana.yaml
model: facebook/contriever
architecture: dot
zero_shot: true
route: document
output: models/zero-shot-contriever
