"""Train a model: CONFIG data.train=s3://BUCKET/corpus output=s3://BUCKET/model"""

from sandarbha.cli import main

main("train")
