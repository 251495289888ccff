# Translation on KubeRay. It does not start unless the secret `sandarbha` holds SANDARBHA_API_KEYS.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: sandarbha
spec:
  serveConfigV2: |
    http_options: {host: 0.0.0.0, port: 8000}
    applications:
      - name: sandarbha
        import_path: sandarbha.serving:application
        args:
          gateways: 2
          translators: [{model: ai4bharat/IndicBART-XXEN, gpus: 0.25, cpus: 1, max_replicas: 8}]
  rayClusterConfig:
    rayVersion: "2.61.0"
    authOptions: {mode: token}  # KubeRay 1.6 or later makes the token, and gives it to every pod
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template:
        spec:
          containers:
            - name: head
              image: my-registry/sandarbha:cpu
              envFrom: [{secretRef: {name: sandarbha}}]
              resources: {limits: {cpu: 2, memory: 8Gi}}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 1
        minReplicas: 1
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: my-registry/sandarbha:gpu
                envFrom: [{secretRef: {name: sandarbha}}]
                resources: {limits: {cpu: 8, memory: 28Gi, nvidia.com/gpu: 1}}
