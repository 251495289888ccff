"""Build an index: s3://BUCKET/texts --lexicon s3://BUCKET/lexicon --out s3://BUCKET/index"""

from sandarbha.cli import main

main("index", "build")
