# Table 6, QT: BM25.
extends: anveshana.yaml
model: bm25  # it has no weights
architecture: bm25
route: query
output: models/qt-bm25
