# Table 5.4: CNN-non-static. Give word_vectors=FILE for its word2vec; without, they start at random.
extends: thesis.yaml
classifier: cnn
training:
  learning_rate: 0.001
output: models/cnn
