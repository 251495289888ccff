# Table 6, DR: GPT2.
extends: anveshana.yaml
model: openai-community/gpt2
architecture: concat
output: models/dr-gpt2
