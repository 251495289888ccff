{
 "task": "retrieval",
 "zero_shot": true,
 "model": "inputs/encoder",
 "data": {
  "train": "inputs/sanskrit/pairs.tsv",
  "max_tokens": 64
 },
 "training": {
  "device": "cpu",
  "workers": 1
 },
 "output": "retriever"
}
