# docs/deploy.md shows these in use. values.schema.json refuses any other key.

# The Dockerfile's two targets. An empty tag is the chart's appVersion.
image: {repository: tabserve-server, tag: "", pullPolicy: IfNotPresent}
toolsImage: {repository: tabserve-tools, tag: "", pullPolicy: IfNotPresent}
imagePullSecrets: []

# For every pod, the Jobs' too. The defaults meet the `restricted` Pod Security level.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
# An existing account, such as one that may read a bucket. No API token is mounted.
serviceAccountName: ""

models:
  # What the server finds, read-only, in /models:
  #   claim          a repository on a volume. Training and the toolbox need this
  #   configMap      artifacts of up to 1 MiB in all
  #   initContainer  whatever a container of yours writes there before the server starts
  #   image          what is baked into `image`
  source: claim
  claim:
    # Empty: the chart makes a claim as below, and leaves it in place when it is uninstalled.
    existing: ""
    size: 10Gi
    storageClassName: ""
    # ReadWriteOnce will do only if every pod is on one node.
    accessModes: [ReadWriteMany]
  configMap:
    name: ""
    # Empty suits one artifact under the key model.tabserve. For several, give each a path:
    # [{key: churn, path: churn/3/model.tabserve}]
    items: []
  # A container's image, command, args, env and so on. /models and /tmp are mounted for it.
  initContainer: {}

server:
  replicas: 2
  # Flags of tabserve-server, without the dashes in front, as in `max-rows: 10000`.
  flags:
    threads: 2
  # After SIGTERM: how long to go on serving while endpoints are updated, and then how long to give
  # the calls in flight. The pod's grace period follows from them.
  drainDelaySeconds: 5
  drainTimeoutSeconds: 20
  # How long the models may take to load.
  startupSeconds: 300
  # There is no CPU limit, since throttling shows in the latency. `threads` bounds the use.
  resources:
    requests: {cpu: "1", memory: 256Mi}
    limits: {memory: 2Gi}
  # As for a request log, since the root file system is read-only.
  extraVolumes: []
  extraVolumeMounts: []
  podLabels: {}
  podAnnotations: {}
  # Any of nodeSelector, tolerations, affinity, topologySpreadConstraints and priorityClassName.
  # Unless topologySpreadConstraints is given, replicas prefer different nodes.
  scheduling: {}

service:
  type: ClusterIP
  port: 8001
  annotations: {}

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  # Of the CPU request.
  cpuPercent: 70

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# Lets only these peers reach the servers, and the servers reach nothing. An empty list admits nobody.
networkPolicy:
  enabled: false
  clients: [{podSelector: {}}]
  scrapers:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}

tls:
  # A Secret with tls.crt and tls.key. A renewed one is picked up without a restart.
  secretName: ""
  # Accept only clients whose certificate is signed by that Secret's ca.crt.
  requireClientCertificate: false

# These two need the Prometheus Operator, and the labels that your Prometheus selects on.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 15s
# The rules and the dashboard cover every release that one Prometheus scrapes, so enable them once.
prometheusRule:
  enabled: false
  labels: {}
  # Replaces the number that ends an alert's expression, as in `TabserveSlow: 0.5`.
  thresholds: {}
  # Alerts to leave out, by name.
  disabled: []
dashboard:
  enabled: false
  # What Grafana's sidecar looks for.
  labels: {grafana_dashboard: "1"}

# An idle pod that can write to the repository, for `kubectl exec ... -- tabserve rollback ...`.
toolbox:
  enabled: false
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 2Gi}

# What `retraining` and `search` train.
training:
  # The model's name.
  model: ""
  # The spec, as text: --set-file training.spec=churn.yaml
  spec: ""
  # The volume that is mounted read-only at /data, as in `persistentVolumeClaim: {claimName: tables}`.
  dataVolume: {}
  # The table, as a path in that volume.
  data: ""
  # More arguments for `tabserve train`, as in ["--set", "seed=7"].
  extraArgs: []
  # For each pod. The trainer uses as many threads as the CPU limit allows.
  resources:
    requests: {cpu: "2", memory: 2Gi}
    limits: {cpu: "2", memory: 2Gi}
  # Further tries for a pod that is killed. Bad input and a closed gate are never retried.
  retries: 3
  timeoutSeconds: 21600
  # As under `server`.
  scheduling: {}

# A CronJob that trains, prunes, and promotes the new version if it passes the gate.
retraining:
  enabled: false
  schedule: "0 3 * * 1"
  timeZone: Etc/UTC
  suspend: false
  gate:
    # Rows that neither version was trained on, as a path in training.dataVolume.
    data: ""
    # As in ["roc_auc >= live - 0.005"].
    require: []
    # More arguments for `tabserve promote`, as in ["--delimiter", ";"].
    extraArgs: []
  # canary, shadow or live.
  role: canary
  canaryPercent: 10
  # The newest versions to keep, besides those that the routing names.
  keep: 10

# An Indexed Job that runs the spec's search in shards, and a Job that merges them into a version.
search:
  enabled: false
  shards: 4
  # How many shards may run at once. 0: all.
  parallelism: 0
  # Any text. The Jobs run once, and again whenever this or anything else about them changes.
  run: ""
