{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "fleetglass.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "fleetglass.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    # Only the release's own pods reach the port of the replicas.
    - ports:
        - port: 7421
      from:
        - podSelector:
            matchLabels:
              {{- include "fleetglass.selector" . | nindent 14 }}
    # Users, scripts and scrapers reach the server, and the ports of extraContainers.
    - ports:
        {{- $ports := list 7420 }}
        {{- range .Values.extraContainers }}
        {{- range .ports }}{{ $ports = append $ports (int .containerPort) }}{{ end }}
        {{- end }}
        {{- if not (kindIs "string" .Values.service.targetPort) }}
        {{- $ports = append $ports (int .Values.service.targetPort) }}
        {{- end }}
        {{- range uniq $ports }}
        - port: {{ . }}
        {{- end }}
      {{- with .Values.networkPolicy.from }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
