# Table 5.4: LEGAL-BERT.
extends: thesis.yaml
model: nlpaueb/legal-bert-base-uncased
output: models/legal-bert
