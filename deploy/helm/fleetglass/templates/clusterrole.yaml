{{- if and .Values.rbac.create .Values.inCluster.enabled -}}
{{- $isTeam := ne .Values.auth.mode "token" -}}
{{- $given := .Values.inCluster.apiGroups | default list -}}
{{- $named := without $given "*" -}}
{{- $everydayGroups := concat (list "apps" "autoscaling" "batch" "networking.k8s.io" "policy") $named -}}
{{- $everydayCore := list
  "configmaps" "limitranges" "namespaces" "nodes" "persistentvolumeclaims" "persistentvolumes"
  "pods" "replicationcontrollers" "replicationcontrollers/scale" "resourcequotas" "services"
-}}
{{- $otherGroups := list
  "admissionregistration.k8s.io" "apiextensions.k8s.io" "apiregistration.k8s.io"
  "certificates.k8s.io" "coordination.k8s.io" "discovery.k8s.io" "events.k8s.io"
  "flowcontrol.apiserver.k8s.io" "node.k8s.io" "rbac.authorization.k8s.io" "resource.k8s.io"
  "scheduling.k8s.io" "storage.k8s.io"
-}}
{{- $otherCore := list "endpoints" "events" "podtemplates" "serviceaccounts" -}}
# What showing this cluster needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "fleetglass.clusterRole" . | quote }}
  labels:
    {{- include "fleetglass.labels" . | nindent 4 }}
rules:
  # A wildcard in the core group would take in Secrets, pods/exec and nodes/proxy.
  - apiGroups: ['']
    resources: {{ concat $everydayCore $otherCore | toJson }}
    verbs: [get, list, watch]
  - apiGroups: {{ concat $everydayGroups $otherGroups | toJson }}
    resources: ['*']
    verbs: [get, list, watch]
  - apiGroups: [metrics.k8s.io]
    resources: [pods, nodes]
    verbs: [get, list]
  {{- if has "*" $given }}
  # Not get, which on pods/exec can be enough to run a command.
  - apiGroups: ['*']
    resources: ['*']
    verbs: [list, watch]
  {{- end }}

  {{- if $isTeam }}
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews, selfsubjectrulesreviews]
    verbs: [create]
  {{- if or .Values.inCluster.impersonate (not .Values.readOnly) }}
  # Users' writes, logs and Secrets go to the cluster in their own names.
  - apiGroups: ['']
    resources: [users, groups]
    verbs: [impersonate]
  {{- end }}
  {{- else }}
  - apiGroups: ['']
    resources: [pods/log]
    verbs: [get]
  {{- if not .Values.readOnly }}
  # The dashboard's actions.
  - apiGroups: ['']
    resources: {{ toJson $everydayCore }}
    verbs: [patch, delete]
  - apiGroups: {{ toJson $everydayGroups }}
    resources: ['*']
    verbs: [patch, delete]
  - apiGroups: ['']
    resources: [pods/eviction]
    verbs: [create]
  {{- end }}
  {{- end }}

  {{- if eq (toString .Values.hub.context) "in-cluster" }}
  {{- $verbs := print "[get, list, watch" (.Values.hub.writes | default false | ternary ", create, update, delete]" "]") }}
  - apiGroups: [config.karmada.io]
    resources: [resourceinterpretercustomizations]
    verbs: {{ $verbs }}
  - apiGroups: [search.karmada.io]
    resources: [resourceregistries]
    verbs: {{ $verbs }}
  - apiGroups: [cluster.karmada.io]
    resources: [clusters]
    verbs: [list, watch]
  {{- end }}
  {{- if .Values.writeEventTypes }}
  - apiGroups: [eventing.knative.dev]
    resources: [eventtypes]
    verbs: [get, list, watch, create, delete]
  {{- end }}
  {{- with .Values.inCluster.extraRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "fleetglass.clusterRole" . | quote }}
  labels:
    {{- include "fleetglass.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "fleetglass.clusterRole" . | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "fleetglass.account" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
