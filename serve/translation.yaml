# Translation on GPUs: `serve deploy serve/translation.yaml`. It does not start unless SANDARBHA_API_KEYS is set on every node.
proxy_location: HeadOnly
http_options: {host: 0.0.0.0, port: 8000}
applications:
  - name: sandarbha
    import_path: sandarbha.serving:application
    args:
      gateways: 2
      translators:  # kn to ta, for one, goes through English
        - {model: ai4bharat/IndicBART-XXEN, gpus: 0.25, cpus: 1, max_replicas: 8, batch_size: 64, concurrency: 128}
        - {model: s3://my-bucket/models/en-xx, gpus: 0.25, cpus: 1, max_replicas: 8, batch_size: 64, concurrency: 128}
