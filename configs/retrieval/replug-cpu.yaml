# REPLUG LSR with small models. It takes the same data as crossencoder-cpu.yaml.
extends: crossencoder-cpu.yaml
model: sentence-transformers/all-MiniLM-L6-v2
architecture: replug
temperature: 0.1
replug:
  language_model: distilbert/distilgpt2
  answer_model: google/flan-t5-small
output: models/replug-cpu
