# Table 6, DT: GPT2.
extends: anveshana.yaml
model: openai-community/gpt2
architecture: concat
route: document
output: models/dt-gpt2
