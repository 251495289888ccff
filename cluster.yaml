# `ray up cluster.yaml`, from the checkout's root. docs/how-to/run-on-a-cluster.md has each step.
cluster_name: sandarbha
max_workers: 36
idle_timeout_minutes: 5

provider:
  type: aws
  region: ap-south-1
  cache_stopped_nodes: false
  # Ray makes a security group that lets in SSH, and the nodes to each other. Nothing else is open.
auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # it runs no work
    node_config:
      InstanceType: m6i.xlarge
      ImageId: &image resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      IamInstanceProfile: {Name: sandarbha-head}
      MetadataOptions: {HttpTokens: required}
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200, VolumeType: gp3}}]
  cpu:  # spot, since pages and embeddings are kept as they finish, and a lost one is done again
    min_workers: 0
    max_workers: 32
    resources: {CPU: 16}
    node_config:
      InstanceType: m6i.4xlarge  # it has VNNI, for int8, and 4 GB for each CPU
      ImageId: *image
      InstanceMarketOptions: {MarketType: spot}
      IamInstanceProfile: {Name: sandarbha-worker}
      MetadataOptions: {HttpTokens: required}
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200, VolumeType: gp3}}]
  gpu:  # on demand, since losing one node sends all of a run's workers back to its last checkpoint
    min_workers: 0
    max_workers: 4
    resources: {CPU: 8, GPU: 1}
    node_config:
      InstanceType: g5.2xlarge
      ImageId: *image
      IamInstanceProfile: {Name: sandarbha-worker}
      MetadataOptions: {HttpTokens: required}
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200, VolumeType: gp3}}]

file_mounts:
  ~/sandarbha: .
  ~/secrets.env: ~/.config/sandarbha/secrets.env  # HF_TOKEN and the like. It may be empty
rsync_exclude: ["**/.git", "**/.git/**"]
rsync_filter: [.gitignore]

setup_commands:
  - ~/sandarbha/scripts/set-up-node
head_setup_commands:
  - ~/venv/bin/pip install --quiet boto3
head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
