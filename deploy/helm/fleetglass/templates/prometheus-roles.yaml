{{- if and .Values.rbac.create .Values.inCluster.enabled -}}
{{- range .Values.prometheus.namespaces | default list | uniq }}
---
# What reaching a Prometheus in this namespace through the API server needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "fleetglass.clusterRole" $ | printf "%s-prometheus" | quote }}
  namespace: {{ quote . }}
  labels:
    {{- include "fleetglass.labels" $ | nindent 4 }}
rules:
  - apiGroups: ['']
    resources: [services/proxy]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "fleetglass.clusterRole" $ | printf "%s-prometheus" | quote }}
  namespace: {{ quote . }}
  labels:
    {{- include "fleetglass.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "fleetglass.clusterRole" $ | printf "%s-prometheus" | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "fleetglass.account" $ | quote }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
