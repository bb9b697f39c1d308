{{/* The command's arguments. None depends on the number of replicas, so scaling restarts no pod. */}}
{{- define "fleetglass.args" -}}
{{- $values := .Values -}}
{{- $auth := $values.auth -}}
{{- $name := include "fleetglass.name" . -}}
{{- $namespace := .Release.Namespace -}}

{{- $service := printf "%s.%s.svc" $name $namespace -}}
{{- $hosts := list $name (print $name "." $namespace) $service (print $service "." $values.clusterDomain) -}}
{{- if $values.ingress.enabled }}{{ $hosts = append $hosts $values.ingress.host }}{{ end -}}
{{- $folders := list -}}
{{- range $values.kubeconfigs }}{{ $folders = append $folders (include "fleetglass.kubeconfigFolder" .) }}{{ end -}}

{{- $flags := dict
  "config" "/etc/fleetglass/config/config.yaml"
  "data-dir" "/var/lib/fleetglass"
  "host" $values.listenAddress
  "port" "7420"
  "peer-port" "7421"
  "hide-token" true
  "allowed-host" (concat $hosts ($values.allowedHosts | default list))
  "public-url" (include "fleetglass.publicUrl" .)
  "read-only" $values.readOnly
  "kubeconfig" $folders
  "in-cluster" $values.inCluster.enabled
  "hub" $values.hub.context
  "hub-writes" $values.hub.writes
  "write-event-types" $values.writeEventTypes
  "prometheus-url" $values.prometheus.url
  "prometheus-cluster-label" $values.prometheus.clusterLabel
  "prometheus-tenant" $values.prometheus.tenant
  "prometheus-token-file" (and $values.prometheus.existingSecret "/etc/fleetglass/prometheus/token")
  "prometheus-namespace" $values.prometheus.namespaces
  "auth" $auth.mode
  "admin-user" $auth.adminUsers
  "admin-group" $auth.adminGroups
  "user-prefix" $auth.userPrefix
  "group-prefix" $auth.groupPrefix
  "sign-out-url" $auth.signOutUrl
  "oidc-issuer" $auth.oidc.issuer
  "oidc-client-id" $auth.oidc.clientId
  "oidc-scope" $auth.oidc.scopes
  "oidc-user-claim" $auth.oidc.userClaim
  "oidc-groups-claim" $auth.oidc.groupsClaim
  "tls-cert" (and $values.tls.existingSecret "/etc/fleetglass/tls/tls.crt")
  "tls-key" (and $values.tls.existingSecret "/etc/fleetglass/tls/tls.key")
-}}

{{- $args := list -}}
{{- range $flag, $given := $flags -}}
  {{- range kindIs "slice" $given | ternary $given (list $given) | compact -}}
    {{- /* Kubernetes expands $(NAME) in an argument, and reads $$ as one dollar sign. */ -}}
    {{- $value := kindIs "bool" . | ternary "" (print "=" . | replace "$" "$$") -}}
    {{- $args = append $args (print "--" $flag $value) -}}
  {{- end -}}
{{- end -}}
{{- $ownName := printf "$(FLEETGLASS_POD).%s.%s.svc" (include "fleetglass.peers" .) $namespace -}}
{{- $args = append $args (print "--allowed-host=" $ownName) -}}
{{- concat $args ($values.extraArgs | default list) | toYaml -}}
{{- end -}}

{{/* Helm sorts a map's keys, so each entry of `clusters` is a document, which keeps its place. */}}
{{- define "fleetglass.config" -}}
{{- .Values.config | default dict | toYaml }}
{{- range .Values.clusters }}
{{- $rule := dict }}
{{- range $key, $value := omit . "match" }}{{ $_ := set $rule (kebabcase $key) $value }}{{ end }}
---
{{ dict "clusters" (dict .match $rule) | toYaml }}
{{- end }}
{{- end -}}
