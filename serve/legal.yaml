# Legal orders: `serve deploy serve/legal.yaml`. It does not start unless SANDARBHA_API_KEYS is set on every node.
proxy_location: HeadOnly
http_options: {host: 0.0.0.0, port: 8000}
applications:
  - name: sandarbha
    import_path: sandarbha.serving:application
    args:
      gateways: 2
      reader: {cpus: 1, max_replicas: 16, concurrency: 4}
      labeller: {model: s3://my-bucket/models/sebi-cpu, cpus: 2, gpus: 0, max_replicas: 4, concurrency: 8}
      summariser: {model: facebook/bart-large-cnn, cpus: 1, gpus: 0.5, min_replicas: 0, max_replicas: 2}
