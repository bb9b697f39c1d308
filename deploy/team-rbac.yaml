# The least that the server's own account needs in a member for --auth oidc or --auth proxy.
# Bind both roles to that account. docs/security.md says what each rule is for.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetglass-cache
rules:
  # It can be narrowed to the kinds that users should see. Keep namespaces, CRDs, and the four
  # kinds of rbac.authorization.k8s.io. Usage needs pods and nodes of metrics.k8s.io, and a
  # Prometheus that is found in the cluster needs services/proxy in its namespace.
  - apiGroups: ['*']
    resources: ['*']
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetglass-team
rules:
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews, selfsubjectrulesreviews]
    verbs: [create]
  # Whoever holds this can act as anyone. Narrow it with resourceNames where you can list them.
  - apiGroups: ['']
    resources: [users, groups]
    verbs: [impersonate]
