# Table 6, Zero-shot: monolingual-ColBERT_eng_mean_last_hidden_state.
extends: anveshana.yaml
model: colbert-ir/colbertv2.0  # a substitute: the paper names no checkpoint
architecture: dot
pooling: mean
zero_shot: true
route: document
output: models/zero-shot-colbert-mean
