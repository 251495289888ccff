# Table 6, DT: contriever - fine-tuned_DOT. For its CONCAT, give architecture=concat.
extends: anveshana.yaml
model: mjwong/contriever-mnli
architecture: dot
route: document
output: models/dt-contriever
