# One chained job on KubeRay. The secret `sandarbha` holds HF_TOKEN and any storage keys.
# Its first stage needs `sandarbha data get pmi-pib --out s3://my-bucket/pmi-pib` to have been run.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: sandarbha-chain
spec:
  entrypoint: >-
    python /opt/sandarbha/jobs/chain.py s3://my-bucket/pdfs configs/translation/table-4.3.yaml --out s3://my-bucket/run
    after.data.train=s3://my-bucket/pmi-pib after.output=s3://my-bucket/first-stage
  shutdownAfterJobFinishes: true
  rayClusterSpec:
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
              env:  # the groups below, which KubeRay does not tell a job
                - {name: SANDARBHA_WORKER_GROUPS, value: "[{CPU: 16, nodes: 32}, {CPU: 8, GPU: 1, nodes: 4}]"}
              resources: {limits: {cpu: 4, memory: 16Gi}}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 32
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: my-registry/sandarbha:cpu
                envFrom: [{secretRef: {name: sandarbha}}]
                resources: {limits: {cpu: 16, memory: 48Gi}}
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: my-registry/sandarbha:gpu
                envFrom: [{secretRef: {name: sandarbha}}]
                resources: {limits: {cpu: 8, memory: 28Gi, nvidia.com/gpu: 1}}
