# Table 6, DR: mDPR, with one hard negative from BM25.
extends: anveshana.yaml
model: castorini/mdpr-tied-pft-msmarco  # a substitute: the paper names no checkpoint
architecture: dot
negatives:
  source: bm25
  count: 1
output: models/dr-mdpr
