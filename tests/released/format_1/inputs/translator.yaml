{
 "task": "translation",
 "model": "inputs/marian",
 "directions": [
  "en-de"
 ],
 "data": {
  "train": "inputs/parallel/en-de.tsv",
  "dev": "inputs/dev.tsv",
  "near_duplicates": "ignore"
 },
 "dev_metric": "loss",
 "dropout": 0,
 "training": {
  "max_steps": 400,
  "evaluate_every_steps": 400,
  "learning_rate": 0.01,
  "batch_tokens": 1024,
  "device": "cpu",
  "workers": 1
 },
 "output": "translator"
}
