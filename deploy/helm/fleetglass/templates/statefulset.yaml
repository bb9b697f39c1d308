{{- include "fleetglass.check" . -}}
{{- $values := .Values -}}
{{- $scheme := include "fleetglass.scheme" . | upper -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "fleetglass.metadata" . | nindent 2 }}
spec:
  {{- if not (kindIs "invalid" $values.replicas) }}
  replicas: {{ int $values.replicas }}
  {{- end }}
  serviceName: {{ include "fleetglass.peers" . | quote }}
  # No shard needs another to start.
  podManagementPolicy: Parallel
  minReadySeconds: {{ int $values.minReadySeconds }}
  selector:
    matchLabels:
      {{- include "fleetglass.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "fleetglass.selector" . | fromYaml) ($values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        # The file is read once, so a change to it must restart the pods.
        checksum/config: {{ include "fleetglass.config" . | sha256sum | quote }}
        kubectl.kubernetes.io/default-container: fleetglass
        {{- with $values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "fleetglass.account" . | quote }}
      automountServiceAccountToken: true
      # A Service called fleetglass would set variables that read as settings.
      enableServiceLinks: false
      securityContext:
        {{- $values.podSecurityContext | default dict | toYaml | nindent 8 }}
      {{- with $values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field := list "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}

      {{- $secured := dict "securityContext" ($values.securityContext | default dict) }}
      {{- with $values.initContainers }}
      initContainers:
        {{- range . }}
        {{- $mounts := list (dict "name" "plugins" "mountPath" "/plugins") (dict "name" "tmp" "mountPath" "/tmp") }}
        {{- $container := set (deepCopy .) "volumeMounts" (concat $mounts (.volumeMounts | default list)) }}
        {{- if not .securityContext }}{{ $container = merge $container $secured }}{{ end }}
        {{- list $container | toYaml | nindent 8 }}
        {{- end }}
      {{- end }}
      containers:
        - name: fleetglass
          image: {{ include "fleetglass.image" . | quote }}
          imagePullPolicy: {{ $values.image.pullPolicy }}
          args:
            {{- include "fleetglass.args" . | nindent 12 }}
          env:
            - name: FLEETGLASS_POD
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: FLEETGLASS_POD_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
            - name: FLEETGLASS_SHARD_BY
              value: {{ $values.shardBy }}
            - name: FLEETGLASS_TOKEN
              valueFrom:
                secretKeyRef:
                  name: {{ include "fleetglass.secret" . | quote }}
                  key: token
            - name: FLEETGLASS_METRICS_TOKEN
              valueFrom:
                secretKeyRef:
                  name: {{ include "fleetglass.secret" . | quote }}
                  key: metrics-token
                  optional: true
            {{- with $values.auth.oidc.existingSecret }}
            - name: FLEETGLASS_OIDC_CLIENT_SECRET
              valueFrom:
                secretKeyRef:
                  name: {{ quote . }}
                  key: client-secret
            {{- end }}
            {{- /* Plugins keep their caches in the home folder, so it must be writable. */}}
            {{- $defaults := dict "HOME" "/tmp" }}
            {{- if $values.initContainers }}
            {{- $_ := set $defaults "PATH" "/usr/local/bin:/usr/bin:/bin:/plugins" }}
            {{- end }}
            {{- if and $values.tls.existingSecret $values.tls.caKey }}
            {{- $_ := set $defaults "NODE_EXTRA_CA_CERTS" (print "/etc/fleetglass/tls/" $values.tls.caKey) }}
            {{- end }}
            {{- /* Server-side apply refuses a name that is there twice. */}}
            {{- range $values.extraEnv }}{{ $_ := unset $defaults .name }}{{ end }}
            {{- range $name, $value := $defaults }}
            - name: {{ $name }}
              value: {{ quote $value }}
            {{- end }}
            {{- with $values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: 7420
            # Replicas find each other's port by this name. No Service or Ingress leads to it.
            - name: peer
              containerPort: 7421
          # No probe depends on a member or a peer. Their timeouts allow for a busy first sync.
          startupProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /readyz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            {{- $values.resources | default dict | toYaml | nindent 12 }}
          {{- toYaml $secured | nindent 10 }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/fleetglass }
            - { name: tmp, mountPath: /tmp }
            - { name: config, mountPath: /etc/fleetglass/config, readOnly: true }
            {{- /* Whole folders, because a subPath mount never sees an update. */}}
            {{- range $index, $one := $values.kubeconfigs }}
            - name: kubeconfigs-{{ $index }}
              mountPath: {{ include "fleetglass.kubeconfigFolder" $one | quote }}
              readOnly: true
            {{- end }}
            {{- if $values.projectedTokens }}
            - { name: tokens, mountPath: /etc/fleetglass/tokens, readOnly: true }
            {{- end }}
            {{- if $values.tls.existingSecret }}
            - { name: tls, mountPath: /etc/fleetglass/tls, readOnly: true }
            {{- end }}
            {{- if $values.initContainers }}
            - { name: plugins, mountPath: /plugins, readOnly: true }
            {{- end }}
            {{- if $values.prometheus.existingSecret }}
            - { name: prometheus, mountPath: /etc/fleetglass/prometheus, readOnly: true }
            {{- end }}
            {{- with $values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        {{- range $values.extraContainers }}
        {{- list (empty .securityContext | ternary (merge (deepCopy .) $secured) .) | toYaml | nindent 8 }}
        {{- end }}
      volumes:
        {{- if not $values.persistence.enabled }}
        - { name: data, emptyDir: {} }
        {{- end }}
        - { name: tmp, emptyDir: {} }
        - name: config
          configMap:
            name: {{ include "fleetglass.name" . | quote }}
        {{- with $values.prometheus.existingSecret }}
        - name: prometheus
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- range $index, $one := $values.kubeconfigs }}
        - name: kubeconfigs-{{ $index }}
          {{- if $one.secret }}
          secret:
            secretName: {{ quote $one.secret }}
          {{- else }}
          configMap:
            name: {{ quote $one.configMap }}
          {{- end }}
            optional: {{ $one.optional | default false }}
            {{- with get $one "keys" }}
            items:
              {{- range . }}
              - { key: {{ quote . }}, path: {{ quote . }} }
              {{- end }}
            {{- end }}
        {{- end }}
        {{- with $values.projectedTokens }}
        - name: tokens
          projected:
            sources:
              {{- range . }}
              - serviceAccountToken:
                  path: {{ quote .name }}
                  audience: {{ quote .audience }}
                  expirationSeconds: {{ .expirationSeconds | default 3600 | int }}
              {{- end }}
        {{- end }}
        {{- with $values.tls.existingSecret }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- if $values.initContainers }}
        - { name: plugins, emptyDir: {} }
        {{- end }}
        {{- with $values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  {{- if $values.persistence.enabled }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- if kindIs "string" $values.persistence.storageClass }}
        storageClassName: {{ quote $values.persistence.storageClass }}
        {{- end }}
        resources:
          requests:
            storage: {{ quote $values.persistence.size }}
  {{- end }}
