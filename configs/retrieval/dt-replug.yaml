# Table 6, DT: REPLUG LSR.
extends: anveshana.yaml
model: facebook/contriever
architecture: replug
route: document
temperature: 0.1
replug:
  language_model: openai-community/gpt2
  answer_model: mistralai/Mistral-7B-Instruct-v0.2
  documents: 20
output: models/dt-replug
