# Search: `serve deploy serve/search.yaml`. It does not start unless SANDARBHA_API_KEYS is set on every node.
proxy_location: HeadOnly
http_options: {host: 0.0.0.0, port: 8000}
applications:
  - name: sandarbha
    import_path: sandarbha.serving:application
    args:
      gateways: 2
      index: {model: s3://my-bucket/index, cpus: 1, max_replicas: 8}
      encoder: {cpus: 1, gpus: 0.25, max_replicas: 2}  # started only if the index has vectors
      reranker: {model: cross-encoder/ms-marco-MiniLM-L6-v2, cpus: 1, gpus: 0.25, max_replicas: 4, batch_size: 64}
