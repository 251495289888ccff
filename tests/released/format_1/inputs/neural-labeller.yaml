{
 "task": "legal",
 "classifier": "transformer",
 "model": "inputs/encoder",
 "data": {
  "train": "inputs/legal/labelled.csv",
  "max_tokens": 64
 },
 "training": {
  "max_steps": 40,
  "learning_rate": 0.01,
  "device": "cpu",
  "workers": 1
 },
 "output": "neural-labeller"
}
