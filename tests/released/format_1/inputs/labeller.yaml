{
 "task": "legal",
 "features": [
  "tfidf",
  "position"
 ],
 "data": {
  "train": "inputs/legal/labelled.csv"
 },
 "output": "labeller"
}
