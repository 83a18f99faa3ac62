apiVersion: v1
kind: ServiceAccount
{{ include "pinhole.metadata" (list . "pinhole") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "pinhole.clusterMetadata" (list . "pinhole") }}
rules:
  # Pointers, and the namespaces that they enrol.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch, patch]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  # To warn a pointer's writer of Pods that need their account's pull secrets.
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [list]}
  # Following a pointer.
  - {apiGroups: [""], resources: [podtemplates], verbs: [list]}
  - {apiGroups: [""], resources: [pods, replicationcontrollers], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list, watch, patch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [cronjobs], verbs: [list, watch, patch]}
  {{- include "pinhole.customKindRights" . | trim | nindent 2 }}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [events], verbs: [create, get, list, watch]}
  # Kubernetes evicts no Pod that has two disruption budgets, so pinhole checks both and deletes it.
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  # Its own caBundle and secret path.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [pinhole]
    verbs: [get, list, watch, patch]
  {{- include "pinhole.claimRules" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "pinhole.clusterMetadata" (list . "pinhole") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pinhole}
subjects:
  - {kind: ServiceAccount, name: pinhole, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "pinhole.metadata" (list . "pinhole") }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [pinhole], verbs: [get, update, delete]}
  {{- if include "pinhole.selfIssued" . }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [pinhole-tls], verbs: [get, list, watch, patch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "pinhole.metadata" (list . "pinhole") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pinhole}
subjects:
  - {kind: ServiceAccount, name: pinhole, namespace: {{ .Release.Namespace | quote }}}
