# Table 5.4: BERT.
extends: thesis.yaml
model: google-bert/bert-base-uncased
output: models/bert
