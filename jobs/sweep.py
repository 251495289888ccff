"""Run a sweep: CONFIG data.train=s3://BUCKET/corpus output=s3://BUCKET/sweep"""

from sandarbha.cli import main

main("tune")
