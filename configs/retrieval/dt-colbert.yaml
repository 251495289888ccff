# Table 6, DT: ColBERT-fine-tuned_DOT.
extends: anveshana.yaml
model: colbert-ir/colbertv2.0  # a substitute: the paper names no checkpoint
architecture: colbert
route: document
output: models/dt-colbert
