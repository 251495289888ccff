# Table 6, DT: BM25.
extends: anveshana.yaml
model: bm25  # it has no weights
architecture: bm25
route: document
output: models/dt-bm25
