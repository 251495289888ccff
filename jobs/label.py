"""Label a folder of orders: s3://BUCKET/orders --model s3://BUCKET/labeller --json --out s3://BUCKET/labels"""

from sandarbha.cli import main

main("legal", "label")
