# docs/deploy.md is the manual. values.schema.json refuses a key that is not here.

# No image is published: build the Dockerfile, push it, and name it here.
image:
  repository: ''
  tag: '' # the chart's appVersion unless given
  digest: '' # sha256:…, in place of the tag
  pullPolicy: IfNotPresent
  pullSecrets: [] # names of Secrets

# The name of the StatefulSet and its Service. By default it comes from the release's.
fullnameOverride: ''

# Each replica holds one shard. null leaves the count to `kubectl scale`.
replicas: 1
shardBy: uid # or cluster

# Refuses every write to a cluster, and grants no right to make one.
readOnly: true

# Each key of these Secrets and ConfigMaps is a kubeconfig. Edits need no restart.
kubeconfigs: []
#  - secret: members
#  - configMap: cloud-members
#    keys: [eu, us] # all unless given
#    optional: true # start even if it does not exist

# Show the cluster that Fleetglass runs in, as `in-cluster`.
inCluster:
  enabled: false
  # It reads the built-in kinds except Secrets, and these groups.
  # '*' lets it list and watch every kind, Secrets included.
  apiGroups: []
  # Lets a team read logs and Secrets as themselves. It equals cluster-admin, so a read-only
  # release has it only if asked.
  impersonate: false
  extraRules: []

# What holds for the clusters whose names match. A later entry wins.
clusters: []
#  - match: prod-*
#    labels: { tier: prod }
#    protected: true
#    namespaces: [shop]
#    userPrefix: ''
#    groupPrefix: ''
#    prometheusUrl: https://prometheus.example
#    prometheusClusterValue: prod

# The cluster that keeps rules and registries. Several replicas need one to edit them.
hub:
  context: '' # a context's name, or in-cluster
  writes: false

writeEventTypes: false

# Where charts come from. See docs/charts.md.
prometheus:
  url: '' # without it, a Service is looked for in each cluster
  clusterLabel: '' # for a store that holds several clusters
  tenant: ''
  existingSecret: '' # with the key `token`, which is sent to the URL alone
  # Where that Service may be. With inCluster, the account may use the service proxy in these
  # namespaces, which must exist.
  namespaces: []

# The address that browsers use. By default the Ingress's, if that has a certificate.
publicUrl: ''
# Host names to answer to, besides those of the Services and the Ingress.
allowedHosts: []

auth:
  mode: token # or oidc, or proxy
  # A Secret with the keys `token` and, for scraping, `metrics-token`. Without it the chart makes
  # one, which only `helm install` and `helm upgrade` can keep stable.
  existingSecret: ''
  # The rest is for oidc and proxy.
  adminUsers: []
  adminGroups: []
  userPrefix: '' # the issuer and # for a userClaim other than email, unless it is '-'
  groupPrefix: ''
  signOutUrl: ''
  oidc:
    issuer: ''
    clientId: ''
    existingSecret: '' # with the key `client-secret`; none for a public client
    scopes: []
    userClaim: ''
    groupsClaim: ''

# Any other setting of the config file, such as `history-age: 7d`.
config: {}

# Serve HTTPS from the pods, to peers too. docs/deploy.md lists the names to certify.
tls:
  existingSecret: '' # with the keys tls.crt and tls.key
  caKey: ca.crt # its key with the CA certificate, or '' for a public one

# '::' in a cluster whose pods have IPv6 addresses.
listenAddress: 0.0.0.0
clusterDomain: cluster.local

service:
  type: ClusterIP
  port: 7420
  targetPort: http # or the port of a front proxy in extraContainers
  annotations: {}

ingress:
  enabled: false
  className: ''
  host: ''
  tlsSecret: ''
  annotations: {}

# Only the release's own pods reach the port on which replicas answer each other.
networkPolicy:
  enabled: true
  from: [] # who may reach the web port, as in a NetworkPolicy; anyone unless given

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Each replica's history, audit log and database. Kubernetes allows no change after the install.
persistence:
  enabled: true
  size: 5Gi
  storageClass: null # the cluster's default; '' asks for a volume without a class

serviceAccount:
  create: true
  name: ''
  annotations: {}

rbac:
  create: true

# Each is a token of the service account, renewed in /etc/fleetglass/tokens/NAME.
projectedTokens: []
#  - name: members
#    audience: fleet
#    expirationSeconds: 3600

# What these write to /plugins is on the server's PATH. They get its securityContext unless they
# bring their own, and so do extraContainers.
initContainers: []
extraContainers: []

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# Caches are evicted at 80% of the memory limit.
resources:
  requests: { cpu: 250m, memory: 1Gi }
  limits: { memory: 2Gi }

# A replica is ready before its cache is full. An update waits this long before it takes the next.
minReadySeconds: 30

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

podLabels: {}
podAnnotations: {}
priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
