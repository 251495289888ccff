# For `sandarbha tune`: the thesis's table 5.3. A frozen encoder stands in for ELMo.
extends: thesis.yaml
model: google-bert/bert-base-uncased  # for its fine-tuned ELMo, give the output of pretrain-bert.yaml
word_vectors: data/glove.txt  # or word2vec's, as text
output: models/table-5.3
sweep:
  grid:
    classifier: [logistic, forest, svm, xgboost]
    features: [tfidf, vectors, encoder]
  # Its columns for tf-idf, GloVe and pretrained ELMo.
  published:
    classifier=logistic features=tfidf:
      en: {accuracy: 0.664, macro_f1: 0.564, weighted_f1: 0.654}
    classifier=logistic features=vectors:
      en: {accuracy: 0.653, macro_f1: 0.515, weighted_f1: 0.631}
    classifier=logistic features=encoder:
      en: {accuracy: 0.669, macro_f1: 0.598, weighted_f1: 0.659}
    classifier=forest features=tfidf:
      en: {accuracy: 0.671, macro_f1: 0.671, weighted_f1: 0.671}
    classifier=forest features=vectors:
      en: {accuracy: 0.578, macro_f1: 0.55, weighted_f1: 0.577}
    classifier=forest features=encoder:
      en: {accuracy: 0.596, macro_f1: 0.505, weighted_f1: 0.596}
    classifier=svm features=tfidf:
      en: {accuracy: 0.679, macro_f1: 0.613, weighted_f1: 0.669}
    classifier=svm features=vectors:
      en: {accuracy: 0.653, macro_f1: 0.555, weighted_f1: 0.643}
    classifier=svm features=encoder:
      en: {accuracy: 0.608, macro_f1: 0.491, weighted_f1: 0.599}
    classifier=xgboost features=tfidf:
      en: {accuracy: 0.678, macro_f1: 0.659, weighted_f1: 0.678}
    classifier=xgboost features=vectors:
      en: {accuracy: 0.571, macro_f1: 0.547, weighted_f1: 0.571}
    classifier=xgboost features=encoder:
      en: {accuracy: 0.609, macro_f1: 0.536, weighted_f1: 0.609}
