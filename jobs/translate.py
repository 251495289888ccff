"""Translate a folder: s3://BUCKET/texts --from kn --to en --out s3://BUCKET/english"""

from sandarbha.cli import main

main("translate")
