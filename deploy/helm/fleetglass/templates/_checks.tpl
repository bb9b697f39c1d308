{{/* Values that contradict each other stop the install, which is kinder than a pod that crashes. */}}
{{- define "fleetglass.check" -}}
{{- with .Values -}}
{{- if not .image.repository -}}
  {{- fail "Set image.repository. No image is published: build the Dockerfile and push it." -}}
{{- end -}}
{{- if and .ingress.enabled (not .ingress.host) -}}
  {{- fail "ingress.enabled needs ingress.host." -}}
{{- end -}}
{{- if not (or .serviceAccount.create .serviceAccount.name) -}}
  {{- fail "Without serviceAccount.create, set serviceAccount.name." -}}
{{- end -}}

{{- $isOidc := eq .auth.mode "oidc" -}}
{{- if and $isOidc (not (and .auth.oidc.issuer .auth.oidc.clientId)) -}}
  {{- fail "auth.mode oidc needs auth.oidc.issuer and auth.oidc.clientId." -}}
{{- end -}}
{{- if and (not $isOidc) (values .auth.oidc | compact) -}}
  {{- fail "auth.oidc needs auth.mode oidc." -}}
{{- end -}}
{{- if and (eq .auth.mode "token") (or .auth.adminUsers .auth.adminGroups .inCluster.impersonate) -}}
  {{- fail "auth.adminUsers, auth.adminGroups and inCluster.impersonate need auth.mode oidc or proxy." -}}
{{- end -}}

{{- if and .hub.writes (not .hub.context) -}}
  {{- fail "hub.writes needs hub.context." -}}
{{- end -}}
{{- if and .readOnly (or .hub.writes .writeEventTypes) -}}
  {{- fail "hub.writes and writeEventTypes need readOnly: false." -}}
{{- end -}}
{{- if not .inCluster.enabled -}}
  {{- if or (values .inCluster | compact) (eq (toString .hub.context) "in-cluster") -}}
    {{- fail "inCluster's other values, and hub.context in-cluster, need inCluster.enabled." -}}
  {{- end -}}
{{- end -}}

{{- range $label := include "fleetglass.selector" $ | fromYaml | keys -}}
  {{- if hasKey ($.Values.podLabels | default dict) $label -}}
    {{- fail (printf "podLabels must leave %s alone: replicas find each other by it." $label) -}}
  {{- end -}}
{{- end -}}

{{- $variables := dict
  "FLEETGLASS_TOKEN" "auth.existingSecret" "FLEETGLASS_METRICS_TOKEN" "auth.existingSecret"
  "FLEETGLASS_OIDC_CLIENT_SECRET" "auth.oidc.existingSecret"
-}}
{{- /* A flag would silently beat the file or a variable, or the permissions and mounts would not match it. */ -}}
{{- $owners := dict
  "admin-group" "auth.adminGroups" "admin-user" "auth.adminUsers" "allowed-host" "allowedHosts"
  "auth" "auth.mode" "clusters" "clusters" "data-dir" "persistence"
  "group-prefix" "auth.groupPrefix" "host" "listenAddress" "hub" "hub.context"
  "hub-writes" "hub.writes" "in-cluster" "inCluster.enabled" "kubeconfig" "kubeconfigs"
  "oidc-client-id" "auth.oidc.clientId" "oidc-groups-claim" "auth.oidc.groupsClaim"
  "oidc-issuer" "auth.oidc.issuer" "oidc-scope" "auth.oidc.scopes"
  "oidc-user-claim" "auth.oidc.userClaim" "peers" "replicas" "pod" "replicas"
  "peer-port" "replicas"
  "pod-namespace" "replicas" "port" "service.port" "public-url" "publicUrl" "read-only" "readOnly"
  "shard" "replicas" "shard-by" "shardBy" "sign-out-url" "auth.signOutUrl"
  "tls-cert" "tls.existingSecret" "tls-key" "tls.existingSecret" "total-shards" "replicas"
  "user-prefix" "auth.userPrefix" "write-event-types" "writeEventTypes"
-}}
{{- range .extraEnv -}}
  {{- $name := required "Each entry of extraEnv needs a name." .name | toString -}}
  {{- $setting := trimPrefix "FLEETGLASS_" $name | lower | replace "_" "-" -}}
  {{- $owner := get $variables $name | default (get $owners $setting) -}}
  {{- if and $owner (hasPrefix "FLEETGLASS_" $name) -}}
    {{- fail (printf "extraEnv: %s is the chart's to set: use the value %s." $name $owner) -}}
  {{- end -}}
{{- end -}}
{{- range $key, $_ := .config -}}
  {{- with get $owners (kebabcase $key) -}}
    {{- fail (printf "config.%s is the chart's to set: use the value %s." $key .) -}}
  {{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}
