# All three on one machine, with what the examples in docs/how-to/serve.md make. Start Ray in the folder that has out/.
proxy_location: HeadOnly
http_options: {host: 127.0.0.1, port: 8000}
applications:
  - name: sandarbha
    import_path: sandarbha.serving:application
    args:
      translators: [google-t5/t5-small]
      labeller: out/labeller
      index: out/index
