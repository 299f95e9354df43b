# A Kubernetes API server and the tools that check the chart and the Compose file against it.
channels: [conda-forge]
dependencies:
  - docker-compose
  - etcd
  - kubernetes-client
  - kubernetes-helm
  - kubernetes-server
