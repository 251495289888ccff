"""Build a corpus: s3://BUCKET/pdfs --out s3://BUCKET/corpus"""

from sandarbha.cli import main

main("corpus", "build")
