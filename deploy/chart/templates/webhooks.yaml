{{- /* The injector adds the caBundle. Only labelled workloads are sent to it, so its own pods never wait for it. */}}
{{- define "tidegate.webhook" -}}
name: {{ .name | default .path }}.tidegate.dev
admissionReviewVersions: [v1]
sideEffects: {{ eq .path "mutate" | ternary "NoneOnDryRun" "None" }}
timeoutSeconds: 5
clientConfig:
  service: { namespace: {{ .root.Release.Namespace | quote }}, name: tidegate-injector, path: /{{ .path }} }
{{- with .root.Values.injector.namespaceSelector }}
namespaceSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- $metadata := include "tidegate.metadata" (dict "root" . "component" "injector" "clusterScoped" true) }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ $metadata }}
webhooks:
  - {{ include "tidegate.webhook" (dict "root" . "path" "mutate") | indent 4 | trim }}
    failurePolicy: {{ .Values.injector.failurePolicy }}
    # A mesh's webhook may run after this one.
    reinvocationPolicy: IfNeeded
    objectSelector:
      matchLabels: { tidegate.dev/enabled: "true" }
    rules:
      - { apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ $metadata }}
webhooks:
  - {{ include "tidegate.webhook" (dict "root" . "path" "validate") | indent 4 | trim }}
    # An outage must never keep anyone from changing a workload. The actuator reports a bad policy too.
    failurePolicy: Ignore
    # An objectSelector cannot see the pod template's labels.
    matchConditions:
      - name: labelled
        expression: >-
          (has(object.spec.template.metadata.labels) && 'tidegate.dev/enabled' in object.spec.template.metadata.labels)
          || (has(object.metadata.labels) && 'tidegate.dev/enabled' in object.metadata.labels)
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, statefulsets]
        operations: [CREATE, UPDATE]
        scope: Namespaced
  {{- with (include "tidegate.workloadKinds" . | fromJson).kinds }}
  # These may keep their pod template elsewhere, so only the injector can tell which are labelled.
  - {{ include "tidegate.webhook" (dict "root" $ "path" "validate" "name" "validate-listed") | indent 4 | trim }}
    failurePolicy: Ignore
    rules:
      {{- range . }}
      - apiGroups: [{{ .group }}]
        apiVersions: [{{ .version }}]
        resources: [{{ .plural }}]
        operations: [CREATE, UPDATE]
        scope: Namespaced
      {{- end }}
  {{- end }}
