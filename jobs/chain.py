"""From PDFs to a corpus, a sweep and scores: s3://BUCKET/pdfs CONFIG --out s3://BUCKET/run"""

from sandarbha.cli import main

main("chain")
