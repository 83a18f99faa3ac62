apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "pinhole.webhookMetadata" . }}
webhooks:
  {{- /* Selectors are tried in turn. The labelled come last, so a namespace that is enrolled meanwhile misses none. */}}
  {{- range $enrolled := list false true }}
  {{- $namespaces := ternary (list $ "operator: Exists" `operator: NotIn, values: ["off", audit]`) (list $ "operator: DoesNotExist") $enrolled }}
  - name: {{ ternary "" "bound." $enrolled }}projection.pinhole.dev
    {{- include "pinhole.call" (list $ "/mutate" "Ignore" "None") | nindent 4 }}
    reinvocationPolicy: IfNeeded
    {{- include "pinhole.namespaces" $namespaces | nindent 4 }}
    rules:
      {{- if not $enrolled }}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
      {{- end }}
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE], scope: Namespaced}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs], operations: [CREATE, UPDATE], scope: Namespaced}
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, statefulsets, daemonsets]
        operations: [CREATE, UPDATE]
        scope: Namespaced
      {{- include "pinhole.customKindRules" (list $ (list "CREATE" "UPDATE")) | trim | nindent 6 }}
    matchConditions:
      - name: may-need-a-patch
        expression: |-
          {{- include "pinhole.ofTemplate" (ternary (list $ "bound" "hasDigest" "namesSecret") (list $ "bound") $enrolled) | nindent 10 }}
  {{- if $enrolled }}
  {{- range $updates := list false true }}
  - name: {{ ternary "updates." "" $updates }}pods.projection.pinhole.dev
    {{- include "pinhole.call" (list $ "/mutate" "Ignore" "None") | nindent 4 }}
    reinvocationPolicy: IfNeeded
    {{- include "pinhole.namespaces" $namespaces | nindent 4 }}
    {{- if not $updates }}
    {{- include "pinhole.byPointerLabel" "DoesNotExist" | nindent 4 }}
    {{- end }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [{{ ternary "UPDATE" "CREATE" $updates }}], scope: Namespaced}
    matchConditions:
      - name: may-need-a-patch
        expression: |-
          {{ if $updates }}object.?spec != oldObject.?spec && {{ end }}[object].exists(t,
            {{- include "pinhole.bound" $ | nindent 12 }} ||
            {{- include "pinhole.narrowable" $ | nindent 12 }})
  {{- end }}
  {{- /*
  A new Pod that has the pointer label is sent without a condition, which would cost the API server 0.2 ms.
  This comes last, so that a Pod which gains the label from pinhole can still be sent again after other webhooks.
  */}}
  - name: labelled.pods.projection.pinhole.dev
    {{- include "pinhole.call" (list $ "/mutate" "Ignore" "None") | nindent 4 }}
    reinvocationPolicy: IfNeeded
    {{- include "pinhole.namespaces" $namespaces | nindent 4 }}
    {{- include "pinhole.byPointerLabel" "Exists" | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
  {{- end }}
  {{- end }}
  - name: namespaces.pinhole.dev
    {{- include "pinhole.call" (list . "/mutate" "Ignore" "None") | nindent 4 }}
    objectSelector:
      matchExpressions:
        - {key: pinhole.dev/mode, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [UPDATE], scope: Cluster}
    matchConditions:
      - name: may-lose-what-pinhole-recorded
        expression: |-
          object.metadata.?annotations != oldObject.metadata.?annotations ||
          !object.metadata.?labels[?'pinhole.dev/mode'].hasValue()
  {{- /* A Namespace that lists Secrets is guarded from this write on, and not only once the leader has labelled it. */}}
  - name: new.namespaces.pinhole.dev
    {{- include "pinhole.call" (list . "/mutate" "Ignore" "None") | nindent 4 }}
    {{- include "pinhole.namespaces" (list .) | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE], scope: Cluster}
    matchConditions:
      - name: begins-to-list-secrets
        expression: |-
          object.metadata.?annotations[?'pinhole.dev/protected-secrets'].hasValue() &&
          (request.operation == 'CREATE' || !object.metadata.?labels[?'pinhole.dev/mode'].hasValue())
  {{- /*
  These patch nothing. They run the validator early for a namespace's first pointer, so that it enrols the namespace.
  The validating entry may not do that: it fails closed, so the API server can show its secret path to a user.
  */}}
  {{- range $name, $label := dict "pointers" "pinhole.dev/active" "qinglong-pointers" "qinglong.io/plugin-package-active" }}
  - name: {{ $name }}.pinhole.dev
    {{- include "pinhole.call" (list $ "/validate" "Ignore" "NoneOnDryRun") | nindent 4 }}
    {{- include "pinhole.namespaces" (list $ "operator: DoesNotExist") | nindent 4 }}
    objectSelector:
      matchExpressions:
        - {key: {{ $label }}, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      - name: becomes-a-pointer
        expression: |-
          !request.?dryRun.orValue(false) &&
          (request.operation == 'CREATE' || !oldObject.metadata.?labels[?'{{ $label }}'].hasValue())
  {{- end }}
