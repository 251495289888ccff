# Table 6, Zero-shot: monolingual-ColBERT_eng_CLS_embedding.
extends: anveshana.yaml
model: colbert-ir/colbertv2.0  # a substitute: the paper names no checkpoint
architecture: dot
pooling: cls
zero_shot: true
route: document
output: models/zero-shot-colbert-cls
