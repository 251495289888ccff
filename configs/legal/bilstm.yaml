# Table 5.4: BiLSTM + Attention. Give word_vectors=FILE for its GloVe; without, they start at random.
extends: thesis.yaml
classifier: bilstm
training:
  learning_rate: 0.001
output: models/bilstm
