# Generated from chart/ by `make manifests`.
apiVersion: v1
kind: Namespace
metadata:
  name: pinhole-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# GKE admits Pods of a system priority class outside kube-system only where a quota covers that class.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: pinhole-critical-pods
  namespace: "pinhole-system"
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
spec:
  hard: {pods: 1k}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: ["system-cluster-critical"]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pinhole
  namespace: "pinhole-system"
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: pinhole}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: pinhole
  namespace: "pinhole-system"
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
---
# pinhole fills it. Having it made here spares pinhole the right to create Secrets.
apiVersion: v1
kind: Secret
metadata:
  name: pinhole-tls
  namespace: "pinhole-system"
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
type: Opaque
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: pinhole
  namespace: "pinhole-system"
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
data:
  config.yaml: |
    {}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pinhole
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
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
  - {apiGroups: ["apps.kruise.io"], resources: ["clonesets"], verbs: [list, watch, patch]}
  - {apiGroups: ["argoproj.io"], resources: ["rollouts"], verbs: [list, watch, patch]}
  - {apiGroups: ["keda.sh"], resources: ["scaledjobs"], verbs: [list, watch, patch]}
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
  - apiGroups: ["socialweb.computer"]
    resources: [nodeclaims]
    verbs: [list, watch]
  # A repeated denial adds to the count of one Event.
  - {apiGroups: [""], resources: [events], verbs: [get, create, patch]}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [get, list]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: ["socialweb-nodeclaims"]
    verbs: [get]
  # Whether a writer's Pod is on the host's network.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pinhole-rights
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
rules:
  # To find the rights that a Pod's ServiceAccount holds for single names.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings, clusterroles, clusterrolebindings], verbs: [list]}
  # To tell which untrusted templates are gone.
  - {apiGroups: [apps], resources: [controllerrevisions], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pinhole-bypass
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
rules:
  - {apiGroups: [pinhole.dev], resources: [pointers], verbs: [bypass]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pinhole-publisher
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
rules:
  - {apiGroups: [pinhole.dev], resources: [pointers], verbs: [publish]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pinhole-user
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
rules:
  - {apiGroups: [pinhole.dev], resources: [pointers], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pinhole
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pinhole}
subjects:
  - {kind: ServiceAccount, name: pinhole, namespace: "pinhole-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pinhole-rights
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pinhole-rights}
subjects:
  - {kind: ServiceAccount, name: pinhole, namespace: "pinhole-system"}
---
# The ledgers of NodeClaim reservations. In kcp mode their names are not known beforehand.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: pinhole-ledgers
  namespace: pinhole-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: pinhole
  namespace: "pinhole-system"
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [pinhole], verbs: [get, update, delete]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [pinhole-tls], verbs: [get, list, watch, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pinhole-ledgers
  namespace: pinhole-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pinhole-ledgers}
subjects:
  - {kind: ServiceAccount, name: pinhole, namespace: pinhole-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pinhole
  namespace: "pinhole-system"
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pinhole}
subjects:
  - {kind: ServiceAccount, name: pinhole, namespace: "pinhole-system"}
---
apiVersion: v1
kind: Service
metadata:
  name: pinhole
  namespace: "pinhole-system"
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
spec:
  selector: {app.kubernetes.io/name: pinhole}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: admin, port: 8080, targetPort: admin}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pinhole
  namespace: "pinhole-system"
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: pinhole}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pinhole
        app.kubernetes.io/version: 0.3.0
      annotations:
        checksum/config: 970f0afe0b662ab66002f5e3fcd5f9ca13fb6b4da8ff5c79712921d1726aeb2a
    spec:
      serviceAccountName: pinhole
      enableServiceLinks: false
      priorityClassName: "system-cluster-critical"
      tolerations: [{"key":"CriticalAddonsOnly","operator":"Exists"}]
      nodeSelector: {"kubernetes.io/os":"linux"}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {app.kubernetes.io/name: pinhole}
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {app.kubernetes.io/name: pinhole}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: pinhole
          image: "localhost/pinhole:0.3.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --config=/etc/pinhole/config/config.yaml
            - --listen=:8443
            - --admin-listen=:8080
          ports:
            - {name: webhook, containerPort: 8443}
            - {name: admin, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
          resources: {"limits":{"memory":"512Mi"},"requests":{"cpu":"50m","memory":"64Mi"}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/pinhole/config, readOnly: true}
      volumes:
        - name: config
          configMap: {name: pinhole}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: pinhole
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
  annotations:
    # Without this, AKS rewrites each namespaceSelector, and the next upgrade conflicts with its change.
    admissions.enforcer/disabled: "true"
webhooks:
  - name: bound.projection.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
        path: /mutate
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: None
    reinvocationPolicy: IfNeeded
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: DoesNotExist}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE], scope: Namespaced}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs], operations: [CREATE, UPDATE], scope: Namespaced}
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, statefulsets, daemonsets]
        operations: [CREATE, UPDATE]
        scope: Namespaced
      - {apiGroups: ["apps.kruise.io"], apiVersions: ["v1alpha1"], resources: ["clonesets"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["argoproj.io"], apiVersions: ["v1alpha1"], resources: ["rollouts"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["keda.sh"], apiVersions: ["v1alpha1"], resources: ["scaledjobs"], operations: ["CREATE","UPDATE"], scope: Namespaced}
    matchConditions:
      - name: may-need-a-patch
        expression: |-
          [request.kind.kind == "ScaledJob" && request.kind.group == "keda.sh" ? object.?spec.?jobTargetRef.?template.orValue({}) :
          object.?spec.?template.or(object.?spec.?jobTemplate.?spec.?template).or(object.?template).orValue(object)].exists(t,
            t.?metadata.?labels[?'pinhole.dev/pointer'].hasValue() ||
            t.?metadata.?annotations[?'qinglong.io/plugin-package-lock-digest'].hasValue())
  - name: projection.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
        path: /mutate
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: None
    reinvocationPolicy: IfNeeded
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", audit]}
    rules:
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE], scope: Namespaced}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs], operations: [CREATE, UPDATE], scope: Namespaced}
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, statefulsets, daemonsets]
        operations: [CREATE, UPDATE]
        scope: Namespaced
      - {apiGroups: ["apps.kruise.io"], apiVersions: ["v1alpha1"], resources: ["clonesets"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["argoproj.io"], apiVersions: ["v1alpha1"], resources: ["rollouts"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["keda.sh"], apiVersions: ["v1alpha1"], resources: ["scaledjobs"], operations: ["CREATE","UPDATE"], scope: Namespaced}
    matchConditions:
      - name: may-need-a-patch
        expression: |-
          [request.kind.kind == "ScaledJob" && request.kind.group == "keda.sh" ? object.?spec.?jobTargetRef.?template.orValue({}) :
          object.?spec.?template.or(object.?spec.?jobTemplate.?spec.?template).or(object.?template).orValue(object)].exists(t,
            t.?metadata.?labels[?'pinhole.dev/pointer'].hasValue() ||
            t.?metadata.?annotations[?'qinglong.io/plugin-package-lock-digest'].hasValue() ||
            t.?metadata.?annotations[?'pinhole.dev/grants-digest'].hasValue() ||
            t.?spec.?volumes.orValue([]).exists(v, v.exists(k, k != 'name' && (
              k == 'secret' || k == 'azureFile' ||
              (k == 'projected' ? v[k].?sources.orValue([]).exists(s, s.?secret.hasValue()) :
               k == 'csi' ? v[k].?nodePublishSecretRef.hasValue() ||
                            v[k].?volumeAttributes.orValue({}).exists(a, a.lowerAscii() == 'secretname') :
               v[k].?secretRef.hasValue())))) ||
            ['containers', 'initContainers', 'ephemeralContainers'].exists(l, t.?spec[?l].orValue([]).exists(c,
              c.?envFrom.orValue([]).exists(e, e.?secretRef.hasValue()) ||
              c.?env.orValue([]).exists(e, e.?valueFrom.?secretKeyRef.hasValue()))) ||
            t.?spec.?imagePullSecrets.hasValue())
  - name: pods.projection.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
        path: /mutate
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: None
    reinvocationPolicy: IfNeeded
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", audit]}
    objectSelector:
      matchExpressions:
        - {key: pinhole.dev/pointer, operator: DoesNotExist}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
    matchConditions:
      - name: may-need-a-patch
        expression: |-
          [object].exists(t,
            t.?metadata.?labels[?'pinhole.dev/pointer'].hasValue() ||
            t.?metadata.?annotations[?'qinglong.io/plugin-package-lock-digest'].hasValue() ||
            ['containers', 'initContainers'].exists(l, t.?spec[?l].orValue([]).exists(c,
              c.?envFrom.orValue([]).exists(e, e.?secretRef.hasValue()) ||
              c.?env.orValue([]).exists(e, e.?valueFrom.?secretKeyRef.?optional.orValue(false)))) ||
            t.?spec.?volumes.orValue([]).exists(v, ([v] + v.?projected.?sources.orValue([])).exists(s,
              s.?secret.hasValue() && (s.secret.?items.orValue([]).size() == 0 || s.secret.?optional.orValue(false)))))
  - name: updates.pods.projection.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
        path: /mutate
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: None
    reinvocationPolicy: IfNeeded
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", audit]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: may-need-a-patch
        expression: |-
          object.?spec != oldObject.?spec && [object].exists(t,
            t.?metadata.?labels[?'pinhole.dev/pointer'].hasValue() ||
            t.?metadata.?annotations[?'qinglong.io/plugin-package-lock-digest'].hasValue() ||
            ['containers', 'initContainers'].exists(l, t.?spec[?l].orValue([]).exists(c,
              c.?envFrom.orValue([]).exists(e, e.?secretRef.hasValue()) ||
              c.?env.orValue([]).exists(e, e.?valueFrom.?secretKeyRef.?optional.orValue(false)))) ||
            t.?spec.?volumes.orValue([]).exists(v, ([v] + v.?projected.?sources.orValue([])).exists(s,
              s.?secret.hasValue() && (s.secret.?items.orValue([]).size() == 0 || s.secret.?optional.orValue(false)))))
  - name: labelled.pods.projection.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
        path: /mutate
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: None
    reinvocationPolicy: IfNeeded
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", audit]}
    objectSelector:
      matchExpressions:
        - {key: pinhole.dev/pointer, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
  - name: namespaces.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
        path: /mutate
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: None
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
  - name: new.namespaces.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
        path: /mutate
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE], scope: Cluster}
    matchConditions:
      - name: begins-to-list-secrets
        expression: |-
          object.metadata.?annotations[?'pinhole.dev/protected-secrets'].hasValue() &&
          (request.operation == 'CREATE' || !object.metadata.?labels[?'pinhole.dev/mode'].hasValue())
  - name: pointers.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: DoesNotExist}
    objectSelector:
      matchExpressions:
        - {key: pinhole.dev/active, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      - name: becomes-a-pointer
        expression: |-
          !request.?dryRun.orValue(false) &&
          (request.operation == 'CREATE' || !oldObject.metadata.?labels[?'pinhole.dev/active'].hasValue())
  - name: qinglong-pointers.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: DoesNotExist}
    objectSelector:
      matchExpressions:
        - {key: qinglong.io/plugin-package-active, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      - name: becomes-a-pointer
        expression: |-
          !request.?dryRun.orValue(false) &&
          (request.operation == 'CREATE' || !oldObject.metadata.?labels[?'qinglong.io/plugin-package-active'].hasValue())
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: pinhole
  labels:
    app.kubernetes.io/name: pinhole
    app.kubernetes.io/version: "0.3.0"
  annotations:
    # Without this, AKS rewrites each namespaceSelector, and the next upgrade conflicts with its change.
    admissions.enforcer/disabled: "true"
webhooks:
  - name: unenrolled.workloads.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: DoesNotExist}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods, pods/ephemeralcontainers, podtemplates, replicationcontrollers]
        operations: ["CREATE","UPDATE"]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        operations: ["CREATE","UPDATE"]
        scope: Namespaced
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["apps.kruise.io"], apiVersions: ["v1alpha1"], resources: ["clonesets"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["argoproj.io"], apiVersions: ["v1alpha1"], resources: ["rollouts"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["keda.sh"], apiVersions: ["v1alpha1"], resources: ["scaledjobs"], operations: ["CREATE","UPDATE"], scope: Namespaced}
    matchConditions:
      - name: creates-or-changes
        expression: |-
          request.operation == 'CREATE' ||
          request.?subResource.orValue('') != 'status' && (object.?spec != oldObject.?spec || object.?template != oldObject.?template) ||
          request.kind.kind == 'Pod' && (
            ['pinhole.dev/pointer', 'pinhole.dev/exempt', 'app.kubernetes.io/name', 'app.kubernetes.io/component', 'app.kubernetes.io/part-of']
              .exists(k, object.?metadata.?labels[?k] != oldObject.?metadata.?labels[?k]) ||
            ['pinhole.dev/containers', 'pinhole.dev/volumes', 'pinhole.dev/projection-digest', 'qinglong.io/plugin-package-lock-digest',
             'qinglong.io/plugin-package-generation-digest', 'qinglong.io/plugin-package-secret-projection-digest']
              .exists(k, object.?metadata.?annotations[?k] != oldObject.?metadata.?annotations[?k]))
      - name: bound-or-exempt
        expression: |-
          [request.kind.kind == "ScaledJob" && request.kind.group == "keda.sh" ? object.?spec.?jobTargetRef.?template.orValue({}) :
          object.?spec.?template.or(object.?spec.?jobTemplate.?spec.?template).or(object.?template).orValue(object)].exists(t,
            t.?metadata.?labels[?'pinhole.dev/pointer'].hasValue() ||
            t.?metadata.?annotations[?'qinglong.io/plugin-package-lock-digest'].hasValue() ||
            t.?metadata.?labels[?'pinhole.dev/exempt'].orValue('') == 'true' ||
            t.?metadata.?labels[?'app.kubernetes.io/name'].orValue('') == 'ql3-plugin-package-secret-action')
  - name: action.status.workloads.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: DoesNotExist}
    objectSelector:
      matchLabels: {app.kubernetes.io/name: ql3-plugin-package-secret-action}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/status], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: changes
        expression: |-
          request.?subResource.orValue('') != 'status' && (object.?spec != oldObject.?spec || object.?template != oldObject.?template) ||
          request.kind.kind == 'Pod' && (
            ['pinhole.dev/pointer', 'pinhole.dev/exempt', 'app.kubernetes.io/name', 'app.kubernetes.io/component', 'app.kubernetes.io/part-of']
              .exists(k, object.?metadata.?labels[?k] != oldObject.?metadata.?labels[?k]) ||
            ['pinhole.dev/containers', 'pinhole.dev/volumes', 'pinhole.dev/projection-digest', 'qinglong.io/plugin-package-lock-digest',
             'qinglong.io/plugin-package-generation-digest', 'qinglong.io/plugin-package-secret-projection-digest']
              .exists(k, object.?metadata.?annotations[?k] != oldObject.?metadata.?annotations[?k]))
  - name: exempt.status.workloads.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: DoesNotExist}
    objectSelector:
      matchLabels: {pinhole.dev/exempt: 'true'}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/status], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: changes
        expression: |-
          request.?subResource.orValue('') != 'status' && (object.?spec != oldObject.?spec || object.?template != oldObject.?template) ||
          request.kind.kind == 'Pod' && (
            ['pinhole.dev/pointer', 'pinhole.dev/exempt', 'app.kubernetes.io/name', 'app.kubernetes.io/component', 'app.kubernetes.io/part-of']
              .exists(k, object.?metadata.?labels[?k] != oldObject.?metadata.?labels[?k]) ||
            ['pinhole.dev/containers', 'pinhole.dev/volumes', 'pinhole.dev/projection-digest', 'qinglong.io/plugin-package-lock-digest',
             'qinglong.io/plugin-package-generation-digest', 'qinglong.io/plugin-package-secret-projection-digest']
              .exists(k, object.?metadata.?annotations[?k] != oldObject.?metadata.?annotations[?k]))
  - name: off.workloads.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 3
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: In, values: ["off"]}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [podtemplates, replicationcontrollers]
        operations: ["CREATE","UPDATE"]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        operations: ["CREATE","UPDATE"]
        scope: Namespaced
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["apps.kruise.io"], apiVersions: ["v1alpha1"], resources: ["clonesets"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["argoproj.io"], apiVersions: ["v1alpha1"], resources: ["rollouts"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["keda.sh"], apiVersions: ["v1alpha1"], resources: ["scaledjobs"], operations: ["CREATE","UPDATE"], scope: Namespaced}
    matchConditions:
      - name: may-lack-a-right
        expression: |-
          (request.operation == 'CREATE' || object.?spec != oldObject.?spec) && (
            [request.kind.kind == "ScaledJob" && request.kind.group == "keda.sh" ? object.?spec.?jobTargetRef.?template.orValue({}) :
            object.?spec.?template.or(object.?spec.?jobTemplate.?spec.?template).or(object.?template).orValue(object)].exists(t,
              t.?metadata.?labels[?'pinhole.dev/exempt'].orValue('') == 'true' ||
              t.?metadata.?labels[?'app.kubernetes.io/name'].orValue('') == 'ql3-plugin-package-secret-action') ||
            !(request.userInfo.username == 'system:kube-controller-manager' ||
              request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
              request.userInfo.username.substring(34) in ['replicaset-controller', 'deployment-controller', 'job-controller',
                'cronjob-controller', 'statefulset-controller', 'daemon-set-controller', 'replication-controller'] ||
              authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()))
  - name: warn.workloads.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: In, values: [warn, audit]}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods, pods/ephemeralcontainers, pods/status, podtemplates, replicationcontrollers]
        operations: ["CREATE","UPDATE"]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        operations: ["CREATE","UPDATE"]
        scope: Namespaced
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["apps.kruise.io"], apiVersions: ["v1alpha1"], resources: ["clonesets"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["argoproj.io"], apiVersions: ["v1alpha1"], resources: ["rollouts"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["keda.sh"], apiVersions: ["v1alpha1"], resources: ["scaledjobs"], operations: ["CREATE","UPDATE"], scope: Namespaced}
    matchConditions:
      - name: may-be-denied
        expression: |-
          (request.operation == 'CREATE' ||
            request.?subResource.orValue('') != 'status' && (object.?spec != oldObject.?spec || object.?template != oldObject.?template) ||
            request.kind.kind == 'Pod' && (
              ['pinhole.dev/pointer', 'pinhole.dev/exempt', 'app.kubernetes.io/name', 'app.kubernetes.io/component', 'app.kubernetes.io/part-of']
                .exists(k, object.?metadata.?labels[?k] != oldObject.?metadata.?labels[?k]) ||
              ['pinhole.dev/containers', 'pinhole.dev/volumes', 'pinhole.dev/projection-digest', 'qinglong.io/plugin-package-lock-digest',
               'qinglong.io/plugin-package-generation-digest', 'qinglong.io/plugin-package-secret-projection-digest']
                .exists(k, object.?metadata.?annotations[?k] != oldObject.?metadata.?annotations[?k]))) ? (
            [request.kind.kind == "ScaledJob" && request.kind.group == "keda.sh" ? object.?spec.?jobTargetRef.?template.orValue({}) :
            object.?spec.?template.or(object.?spec.?jobTemplate.?spec.?template).or(object.?template).orValue(object)].exists(t,
              t.?metadata.?labels[?'pinhole.dev/pointer'].hasValue() ||
              t.?metadata.?annotations[?'qinglong.io/plugin-package-lock-digest'].hasValue() ||
              t.?spec.?volumes.orValue([]).exists(v, v.exists(k, k != 'name' && (
                k == 'secret' || k == 'azureFile' ||
                (k == 'projected' ? v[k].?sources.orValue([]).exists(s, s.?secret.hasValue()) :
                 k == 'csi' ? v[k].?nodePublishSecretRef.hasValue() ||
                              v[k].?volumeAttributes.orValue({}).exists(a, a.lowerAscii() == 'secretname') :
                 v[k].?secretRef.hasValue())))) ||
              ['containers', 'initContainers', 'ephemeralContainers'].exists(l, t.?spec[?l].orValue([]).exists(c,
                c.?envFrom.orValue([]).exists(e, e.?secretRef.hasValue()) ||
                c.?env.orValue([]).exists(e, e.?valueFrom.?secretKeyRef.hasValue()))) ||
              t.?spec.?imagePullSecrets.hasValue() ||
              t.?metadata.?labels[?'pinhole.dev/exempt'].orValue('') == 'true' ||
              t.?metadata.?labels[?'app.kubernetes.io/name'].orValue('') == 'ql3-plugin-package-secret-action') ||
            !(request.userInfo.username == 'system:kube-controller-manager' ||
              request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
              request.userInfo.username.substring(34) in ['replicaset-controller', 'deployment-controller', 'job-controller',
                'cronjob-controller', 'statefulset-controller', 'daemon-set-controller', 'replication-controller'] ||
              authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed())) : (
            request.kind.kind == 'Pod' &&
            !request.userInfo.username.startsWith('system:node:') &&
            !request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
            (object.?metadata.?labels != oldObject.?metadata.?labels || object.?metadata.?annotations != oldObject.?metadata.?annotations) &&
            !(request.userInfo.username in ['system:kube-controller-manager', 'system:kube-scheduler',
              'system:serviceaccount:' + request.namespace + ':' + object.?spec.?serviceAccountName.orValue('default')]) &&
            !(request.userInfo.username == 'system:kube-controller-manager' ||
              request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
              request.userInfo.username.substring(34) in ['replicaset-controller', 'deployment-controller', 'job-controller',
                'cronjob-controller', 'statefulset-controller', 'daemon-set-controller', 'replication-controller'] ||
              authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()) ||
            request.kind.kind == 'Pod' && object.?metadata.?labels != oldObject.?metadata.?labels &&
            [request.kind.kind == "ScaledJob" && request.kind.group == "keda.sh" ? object.?spec.?jobTargetRef.?template.orValue({}) :
            object.?spec.?template.or(object.?spec.?jobTemplate.?spec.?template).or(object.?template).orValue(object)].exists(t,
              t.?spec.?volumes.orValue([]).exists(v, v.exists(k, k != 'name' && (
                k == 'secret' || k == 'azureFile' ||
                (k == 'projected' ? v[k].?sources.orValue([]).exists(s, s.?secret.hasValue()) :
                 k == 'csi' ? v[k].?nodePublishSecretRef.hasValue() ||
                              v[k].?volumeAttributes.orValue({}).exists(a, a.lowerAscii() == 'secretname') :
                 v[k].?secretRef.hasValue())))) ||
              ['containers', 'initContainers', 'ephemeralContainers'].exists(l, t.?spec[?l].orValue([]).exists(c,
                c.?envFrom.orValue([]).exists(e, e.?secretRef.hasValue()) ||
                c.?env.orValue([]).exists(e, e.?valueFrom.?secretKeyRef.hasValue()))) ||
              t.?spec.?imagePullSecrets.hasValue()))
      - name: not-a-cluster-component
        expression: |-
          request.operation != 'UPDATE' || request.kind.kind != 'Pod' ||
          request.kind.kind == 'Pod' && object.?metadata.?labels != oldObject.?metadata.?labels &&
          [request.kind.kind == "ScaledJob" && request.kind.group == "keda.sh" ? object.?spec.?jobTargetRef.?template.orValue({}) :
          object.?spec.?template.or(object.?spec.?jobTemplate.?spec.?template).or(object.?template).orValue(object)].exists(t,
            t.?spec.?volumes.orValue([]).exists(v, v.exists(k, k != 'name' && (
              k == 'secret' || k == 'azureFile' ||
              (k == 'projected' ? v[k].?sources.orValue([]).exists(s, s.?secret.hasValue()) :
               k == 'csi' ? v[k].?nodePublishSecretRef.hasValue() ||
                            v[k].?volumeAttributes.orValue({}).exists(a, a.lowerAscii() == 'secretname') :
               v[k].?secretRef.hasValue())))) ||
            ['containers', 'initContainers', 'ephemeralContainers'].exists(l, t.?spec[?l].orValue([]).exists(c,
              c.?envFrom.orValue([]).exists(e, e.?secretRef.hasValue()) ||
              c.?env.orValue([]).exists(e, e.?valueFrom.?secretKeyRef.hasValue()))) ||
            t.?spec.?imagePullSecrets.hasValue()) ||
          request.?subResource.orValue('') != 'status' && (object.?spec != oldObject.?spec || object.?template != oldObject.?template) ||
          request.kind.kind == 'Pod' && (
            ['pinhole.dev/pointer', 'pinhole.dev/exempt', 'app.kubernetes.io/name', 'app.kubernetes.io/component', 'app.kubernetes.io/part-of']
              .exists(k, object.?metadata.?labels[?k] != oldObject.?metadata.?labels[?k]) ||
            ['pinhole.dev/containers', 'pinhole.dev/volumes', 'pinhole.dev/projection-digest', 'qinglong.io/plugin-package-lock-digest',
             'qinglong.io/plugin-package-generation-digest', 'qinglong.io/plugin-package-secret-projection-digest']
              .exists(k, object.?metadata.?annotations[?k] != oldObject.?metadata.?annotations[?k])) ||
          !['patch', 'update'].exists(verb,
            authorizer.group('').resource('pods').subresource(request.?subResource.orValue('')).check(verb).allowed())
  - name: warn.revisions.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 3
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: In, values: ["off", warn, audit]}
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [controllerrevisions, statefulsets/status], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      - name: may-be-denied
        expression: |-
          (request.operation == 'CREATE' || object.?status.?currentRevision != oldObject.?status.?currentRevision ||
            request.kind.kind == 'ControllerRevision' && (object.?revision != oldObject.?revision ||
              object.metadata.?labels != oldObject.metadata.?labels ||
              object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences)) &&
          !(request.userInfo.username == 'system:kube-controller-manager' ||
            request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
            request.userInfo.username.substring(34) in ['replicaset-controller', 'deployment-controller', 'job-controller',
              'cronjob-controller', 'statefulset-controller', 'daemon-set-controller', 'replication-controller'] ||
            authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed())
  - name: record.untrusted.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 3
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/untrusted-templates, operator: Exists}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [podtemplates, replicationcontrollers]
        operations: ["CREATE","UPDATE"]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        operations: ["CREATE","UPDATE"]
        scope: Namespaced
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["apps.kruise.io"], apiVersions: ["v1alpha1"], resources: ["clonesets"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["argoproj.io"], apiVersions: ["v1alpha1"], resources: ["rollouts"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: ["keda.sh"], apiVersions: ["v1alpha1"], resources: ["scaledjobs"], operations: ["CREATE","UPDATE"], scope: Namespaced}
      - {apiGroups: [apps], apiVersions: [v1], resources: [controllerrevisions], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      - name: copies-or-changes
        expression: |-
          request.operation == 'CREATE' ? has(object.metadata.ownerReferences) :
          object.?spec != oldObject.?spec || object.?revision != oldObject.?revision ||
          object.metadata.?annotations[?'deployment.kubernetes.io/revision'] !=
            oldObject.metadata.?annotations[?'deployment.kubernetes.io/revision']
  - name: labels.workloads.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", warn, audit]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, pods/status], operations: [UPDATE], scope: Namespaced}
    matchConditions:
      - name: may-be-denied
        expression: |-
          request.kind.kind == 'Pod' && object.?metadata.?labels != oldObject.?metadata.?labels && !(
            request.?subResource.orValue('') != 'status' && (object.?spec != oldObject.?spec || object.?template != oldObject.?template) ||
            request.kind.kind == 'Pod' && (
              ['pinhole.dev/pointer', 'pinhole.dev/exempt', 'app.kubernetes.io/name', 'app.kubernetes.io/component', 'app.kubernetes.io/part-of']
                .exists(k, object.?metadata.?labels[?k] != oldObject.?metadata.?labels[?k]) ||
              ['pinhole.dev/containers', 'pinhole.dev/volumes', 'pinhole.dev/projection-digest', 'qinglong.io/plugin-package-lock-digest',
               'qinglong.io/plugin-package-generation-digest', 'qinglong.io/plugin-package-secret-projection-digest']
                .exists(k, object.?metadata.?annotations[?k] != oldObject.?metadata.?annotations[?k]))) &&
          [request.kind.kind == "ScaledJob" && request.kind.group == "keda.sh" ? object.?spec.?jobTargetRef.?template.orValue({}) :
          object.?spec.?template.or(object.?spec.?jobTemplate.?spec.?template).or(object.?template).orValue(object)].exists(t,
            t.?spec.?volumes.orValue([]).exists(v, v.exists(k, k != 'name' && (
              k == 'secret' || k == 'azureFile' ||
              (k == 'projected' ? v[k].?sources.orValue([]).exists(s, s.?secret.hasValue()) :
               k == 'csi' ? v[k].?nodePublishSecretRef.hasValue() ||
                            v[k].?volumeAttributes.orValue({}).exists(a, a.lowerAscii() == 'secretname') :
               v[k].?secretRef.hasValue())))) ||
            ['containers', 'initContainers', 'ephemeralContainers'].exists(l, t.?spec[?l].orValue([]).exists(c,
              c.?envFrom.orValue([]).exists(e, e.?secretRef.hasValue()) ||
              c.?env.orValue([]).exists(e, e.?valueFrom.?secretKeyRef.hasValue()))) ||
            t.?spec.?imagePullSecrets.hasValue())
  - name: updates.workloads.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", warn, audit]}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods, pods/ephemeralcontainers, pods/status, podtemplates, replicationcontrollers]
        operations: ["UPDATE"]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        operations: ["UPDATE"]
        scope: Namespaced
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: ["UPDATE"], scope: Namespaced}
      - {apiGroups: ["apps.kruise.io"], apiVersions: ["v1alpha1"], resources: ["clonesets"], operations: ["UPDATE"], scope: Namespaced}
      - {apiGroups: ["argoproj.io"], apiVersions: ["v1alpha1"], resources: ["rollouts"], operations: ["UPDATE"], scope: Namespaced}
      - {apiGroups: ["keda.sh"], apiVersions: ["v1alpha1"], resources: ["scaledjobs"], operations: ["UPDATE"], scope: Namespaced}
    matchConditions:
      - name: may-be-denied
        expression: |-
          (
            request.?subResource.orValue('') != 'status' && (object.?spec != oldObject.?spec || object.?template != oldObject.?template) ||
            request.kind.kind == 'Pod' && (
              ['pinhole.dev/pointer', 'pinhole.dev/exempt', 'app.kubernetes.io/name', 'app.kubernetes.io/component', 'app.kubernetes.io/part-of']
                .exists(k, object.?metadata.?labels[?k] != oldObject.?metadata.?labels[?k]) ||
              ['pinhole.dev/containers', 'pinhole.dev/volumes', 'pinhole.dev/projection-digest', 'qinglong.io/plugin-package-lock-digest',
               'qinglong.io/plugin-package-generation-digest', 'qinglong.io/plugin-package-secret-projection-digest']
                .exists(k, object.?metadata.?annotations[?k] != oldObject.?metadata.?annotations[?k]))) ? (
            [request.kind.kind == "ScaledJob" && request.kind.group == "keda.sh" ? object.?spec.?jobTargetRef.?template.orValue({}) :
            object.?spec.?template.or(object.?spec.?jobTemplate.?spec.?template).or(object.?template).orValue(object)].exists(t,
              t.?metadata.?labels[?'pinhole.dev/pointer'].hasValue() ||
              t.?metadata.?annotations[?'qinglong.io/plugin-package-lock-digest'].hasValue() ||
              t.?spec.?volumes.orValue([]).exists(v, v.exists(k, k != 'name' && (
                k == 'secret' || k == 'azureFile' ||
                (k == 'projected' ? v[k].?sources.orValue([]).exists(s, s.?secret.hasValue()) :
                 k == 'csi' ? v[k].?nodePublishSecretRef.hasValue() ||
                              v[k].?volumeAttributes.orValue({}).exists(a, a.lowerAscii() == 'secretname') :
                 v[k].?secretRef.hasValue())))) ||
              ['containers', 'initContainers', 'ephemeralContainers'].exists(l, t.?spec[?l].orValue([]).exists(c,
                c.?envFrom.orValue([]).exists(e, e.?secretRef.hasValue()) ||
                c.?env.orValue([]).exists(e, e.?valueFrom.?secretKeyRef.hasValue()))) ||
              t.?spec.?imagePullSecrets.hasValue() ||
              t.?metadata.?labels[?'pinhole.dev/exempt'].orValue('') == 'true' ||
              t.?metadata.?labels[?'app.kubernetes.io/name'].orValue('') == 'ql3-plugin-package-secret-action') ||
            !(request.userInfo.username == 'system:kube-controller-manager' ||
              request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
              request.userInfo.username.substring(34) in ['replicaset-controller', 'deployment-controller', 'job-controller',
                'cronjob-controller', 'statefulset-controller', 'daemon-set-controller', 'replication-controller'] ||
              authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed())) : (
            request.kind.kind == 'Pod' &&
            !request.userInfo.username.startsWith('system:node:') &&
            !request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
            (object.?metadata.?labels != oldObject.?metadata.?labels || object.?metadata.?annotations != oldObject.?metadata.?annotations) &&
            !(request.userInfo.username in ['system:kube-controller-manager', 'system:kube-scheduler',
              'system:serviceaccount:' + request.namespace + ':' + object.?spec.?serviceAccountName.orValue('default')]) &&
            !(request.userInfo.username == 'system:kube-controller-manager' ||
              request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
              request.userInfo.username.substring(34) in ['replicaset-controller', 'deployment-controller', 'job-controller',
                'cronjob-controller', 'statefulset-controller', 'daemon-set-controller', 'replication-controller'] ||
              authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()))
      - name: not-a-cluster-component
        expression: |-
          request.operation != 'UPDATE' || request.kind.kind != 'Pod' ||
          request.?subResource.orValue('') != 'status' && (object.?spec != oldObject.?spec || object.?template != oldObject.?template) ||
          request.kind.kind == 'Pod' && (
            ['pinhole.dev/pointer', 'pinhole.dev/exempt', 'app.kubernetes.io/name', 'app.kubernetes.io/component', 'app.kubernetes.io/part-of']
              .exists(k, object.?metadata.?labels[?k] != oldObject.?metadata.?labels[?k]) ||
            ['pinhole.dev/containers', 'pinhole.dev/volumes', 'pinhole.dev/projection-digest', 'qinglong.io/plugin-package-lock-digest',
             'qinglong.io/plugin-package-generation-digest', 'qinglong.io/plugin-package-secret-projection-digest']
              .exists(k, object.?metadata.?annotations[?k] != oldObject.?metadata.?annotations[?k])) ||
          !['patch', 'update'].exists(verb,
            authorizer.group('').resource('pods').subresource(request.?subResource.orValue('')).check(verb).allowed())
  - name: deletions.pods.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 3
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", warn, audit]}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [DELETE], scope: Namespaced}
    matchConditions:
      - name: may-keep-a-key-for-long
        expression: |-
          !has(oldObject.metadata.deletionTimestamp) && has(oldObject.spec.nodeName) &&
          request.?options.?gracePeriodSeconds.or(oldObject.spec.?terminationGracePeriodSeconds).orValue(0) > 30 &&
          [oldObject].exists(t,
            t.?spec.?volumes.orValue([]).exists(v, v.exists(k, k != 'name' && (
              k == 'secret' || k == 'azureFile' ||
              (k == 'projected' ? v[k].?sources.orValue([]).exists(s, s.?secret.hasValue()) :
               k == 'csi' ? v[k].?nodePublishSecretRef.hasValue() ||
                            v[k].?volumeAttributes.orValue({}).exists(a, a.lowerAscii() == 'secretname') :
               v[k].?secretRef.hasValue())))) ||
            ['containers', 'initContainers', 'ephemeralContainers'].exists(l, t.?spec[?l].orValue([]).exists(c,
              c.?envFrom.orValue([]).exists(e, e.?secretRef.hasValue()) ||
              c.?env.orValue([]).exists(e, e.?valueFrom.?secretKeyRef.hasValue()))) ||
            t.?spec.?imagePullSecrets.hasValue())
  - name: revisions.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", warn, audit]}
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [controllerrevisions, statefulsets/status], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      - name: may-be-denied
        expression: |-
          (request.operation == 'CREATE' || object.?status.?currentRevision != oldObject.?status.?currentRevision ||
            request.kind.kind == 'ControllerRevision' && (object.?revision != oldObject.?revision ||
              object.metadata.?labels != oldObject.metadata.?labels ||
              object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences)) &&
          !(request.userInfo.username == 'system:kube-controller-manager' ||
            request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
            request.userInfo.username.substring(34) in ['replicaset-controller', 'deployment-controller', 'job-controller',
              'cronjob-controller', 'statefulset-controller', 'daemon-set-controller', 'replication-controller'] ||
            authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed())
  - name: untrusted.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", warn, audit]}
        - {key: pinhole.dev/untrusted-templates, operator: Exists}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods, podtemplates, replicationcontrollers]
        operations: ["CREATE"]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        operations: ["CREATE"]
        scope: Namespaced
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: ["CREATE"], scope: Namespaced}
      - {apiGroups: ["apps.kruise.io"], apiVersions: ["v1alpha1"], resources: ["clonesets"], operations: ["CREATE"], scope: Namespaced}
      - {apiGroups: ["argoproj.io"], apiVersions: ["v1alpha1"], resources: ["rollouts"], operations: ["CREATE"], scope: Namespaced}
      - {apiGroups: ["keda.sh"], apiVersions: ["v1alpha1"], resources: ["scaledjobs"], operations: ["CREATE"], scope: Namespaced}
      - {apiGroups: [apps], apiVersions: [v1], resources: [controllerrevisions], operations: [CREATE], scope: Namespaced}
    matchConditions:
      - name: is-a-copy
        expression: has(object.metadata.ownerReferences)
  - name: labelled.workloads.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", warn, audit]}
    objectSelector:
      matchExpressions:
        - {key: pinhole.dev/pointer, operator: Exists}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods, podtemplates, replicationcontrollers]
        operations: ["CREATE"]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        operations: ["CREATE"]
        scope: Namespaced
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: ["CREATE"], scope: Namespaced}
      - {apiGroups: ["apps.kruise.io"], apiVersions: ["v1alpha1"], resources: ["clonesets"], operations: ["CREATE"], scope: Namespaced}
      - {apiGroups: ["argoproj.io"], apiVersions: ["v1alpha1"], resources: ["rollouts"], operations: ["CREATE"], scope: Namespaced}
      - {apiGroups: ["keda.sh"], apiVersions: ["v1alpha1"], resources: ["scaledjobs"], operations: ["CREATE"], scope: Namespaced}
  - name: workloads.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: Exists}
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", warn, audit]}
    objectSelector:
      matchExpressions:
        - {key: pinhole.dev/pointer, operator: DoesNotExist}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods, podtemplates, replicationcontrollers]
        operations: ["CREATE"]
        scope: Namespaced
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, replicasets, statefulsets, daemonsets]
        operations: ["CREATE"]
        scope: Namespaced
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: ["CREATE"], scope: Namespaced}
      - {apiGroups: ["apps.kruise.io"], apiVersions: ["v1alpha1"], resources: ["clonesets"], operations: ["CREATE"], scope: Namespaced}
      - {apiGroups: ["argoproj.io"], apiVersions: ["v1alpha1"], resources: ["rollouts"], operations: ["CREATE"], scope: Namespaced}
      - {apiGroups: ["keda.sh"], apiVersions: ["v1alpha1"], resources: ["scaledjobs"], operations: ["CREATE"], scope: Namespaced}
    matchConditions:
      - name: may-be-denied
        expression: |-
          [request.kind.kind == "ScaledJob" && request.kind.group == "keda.sh" ? object.?spec.?jobTargetRef.?template.orValue({}) :
          object.?spec.?template.or(object.?spec.?jobTemplate.?spec.?template).or(object.?template).orValue(object)].exists(t,
            t.?metadata.?labels[?'pinhole.dev/pointer'].hasValue() ||
            t.?metadata.?annotations[?'qinglong.io/plugin-package-lock-digest'].hasValue() ||
            t.?spec.?volumes.orValue([]).exists(v, v.exists(k, k != 'name' && (
              k == 'secret' || k == 'azureFile' ||
              (k == 'projected' ? v[k].?sources.orValue([]).exists(s, s.?secret.hasValue()) :
               k == 'csi' ? v[k].?nodePublishSecretRef.hasValue() ||
                            v[k].?volumeAttributes.orValue({}).exists(a, a.lowerAscii() == 'secretname') :
               v[k].?secretRef.hasValue())))) ||
            ['containers', 'initContainers', 'ephemeralContainers'].exists(l, t.?spec[?l].orValue([]).exists(c,
              c.?envFrom.orValue([]).exists(e, e.?secretRef.hasValue()) ||
              c.?env.orValue([]).exists(e, e.?valueFrom.?secretKeyRef.hasValue()))) ||
            t.?spec.?imagePullSecrets.hasValue() ||
            t.?metadata.?labels[?'pinhole.dev/exempt'].orValue('') == 'true' ||
            t.?metadata.?labels[?'app.kubernetes.io/name'].orValue('') == 'ql3-plugin-package-secret-action') ||
          !(request.userInfo.username == 'system:kube-controller-manager' ||
            request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
            request.userInfo.username.substring(34) in ['replicaset-controller', 'deployment-controller', 'job-controller',
              'cronjob-controller', 'statefulset-controller', 'daemon-set-controller', 'replication-controller'] ||
            authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed())
  - name: enrolment.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","pinhole-system"]}
        - {key: pinhole.dev/mode, operator: DoesNotExist}
    objectSelector:
      matchLabels: {pinhole.dev/probe: enrolment}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [events], operations: [CREATE], scope: Namespaced}
  - name: untrusted.enrolment.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: None
    namespaceSelector:
      matchExpressions:
        - {key: pinhole.dev/untrusted-templates, operator: DoesNotExist}
    objectSelector:
      matchLabels: {pinhole.dev/probe: untrusted}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [events], operations: [CREATE], scope: Namespaced}
  - name: warn.pointers.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: pinhole.dev/mode, operator: In, values: ["off", warn, audit]}
    objectSelector:
      matchExpressions:
        - {key: pinhole.dev/active, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE, DELETE], scope: Namespaced}
    matchConditions:
      - name: not-deleted-with-its-namespace
        expression: |-
          request.operation != 'DELETE' || !(request.userInfo.?username.orValue('') in
            ['system:serviceaccount:kube-system:namespace-controller', 'system:kube-controller-manager'])
      - name: not-only-finalized
        expression: |-
          request.operation != 'UPDATE' || !has(oldObject.metadata.deletionTimestamp) ||
          object.?data != oldObject.?data || object.?binaryData != oldObject.?binaryData ||
          object.metadata.?labels != oldObject.metadata.?labels ||
          object.metadata.?annotations != oldObject.metadata.?annotations
  - name: pointers.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", warn, audit]}
    objectSelector:
      matchExpressions:
        - {key: pinhole.dev/active, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE, DELETE], scope: Namespaced}
    matchConditions:
      - name: not-deleted-with-its-namespace
        expression: |-
          request.operation != 'DELETE' || !(request.userInfo.?username.orValue('') in
            ['system:serviceaccount:kube-system:namespace-controller', 'system:kube-controller-manager'])
      - name: not-only-finalized
        expression: |-
          request.operation != 'UPDATE' || !has(oldObject.metadata.deletionTimestamp) ||
          object.?data != oldObject.?data || object.?binaryData != oldObject.?binaryData ||
          object.metadata.?labels != oldObject.metadata.?labels ||
          object.metadata.?annotations != oldObject.metadata.?annotations
  - name: warn.qinglong-pointers.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: pinhole.dev/mode, operator: In, values: ["off", warn, audit]}
    objectSelector:
      matchExpressions:
        - {key: qinglong.io/plugin-package-active, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE, DELETE], scope: Namespaced}
    matchConditions:
      - name: not-deleted-with-its-namespace
        expression: |-
          request.operation != 'DELETE' || !(request.userInfo.?username.orValue('') in
            ['system:serviceaccount:kube-system:namespace-controller', 'system:kube-controller-manager'])
      - name: not-only-finalized
        expression: |-
          request.operation != 'UPDATE' || !has(oldObject.metadata.deletionTimestamp) ||
          object.?data != oldObject.?data || object.?binaryData != oldObject.?binaryData ||
          object.metadata.?labels != oldObject.metadata.?labels ||
          object.metadata.?annotations != oldObject.metadata.?annotations
  - name: qinglong-pointers.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    timeoutSeconds: 10
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    namespaceSelector:
      matchExpressions:
        - {key: pinhole.dev/mode, operator: NotIn, values: ["off", warn, audit]}
    objectSelector:
      matchExpressions:
        - {key: qinglong.io/plugin-package-active, operator: Exists}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE, DELETE], scope: Namespaced}
    matchConditions:
      - name: not-deleted-with-its-namespace
        expression: |-
          request.operation != 'DELETE' || !(request.userInfo.?username.orValue('') in
            ['system:serviceaccount:kube-system:namespace-controller', 'system:kube-controller-manager'])
      - name: not-only-finalized
        expression: |-
          request.operation != 'UPDATE' || !has(oldObject.metadata.deletionTimestamp) ||
          object.?data != oldObject.?data || object.?binaryData != oldObject.?binaryData ||
          object.metadata.?labels != oldObject.metadata.?labels ||
          object.metadata.?annotations != oldObject.metadata.?annotations
  
  - name: nodeclaims.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    failurePolicy: Fail
    # In a burst of creates, pinhole's own reads queue behind them in the API server.
    timeoutSeconds: 30
    rules:
      - apiGroups: ["socialweb.computer"]
        apiVersions: ["*"]
        resources: [nodeclaims]
        operations: [CREATE, UPDATE]
        scope: Cluster
    matchConditions:
      - name: writes-spec
        expression: >-
          oldObject == null || has(object.spec) != has(oldObject.spec) ||
          (has(object.spec) && object.spec != oldObject.spec)
  # It fails open: pinhole reports a faulty limit when it reads it, too.
  - name: limits.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 10
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [resourcequotas], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      - name: may-limit-claims
        expression: >-
          object.metadata.?annotations.orValue({}).exists(k, k.contains("pinhole")) ||
          object.?spec.?limits.orValue({}).exists(k, k != "nodes" && k.matches("(?i)node")) ||
          request.kind.kind == "ResourceQuota" && (
          request.namespace + "/" + object.metadata.?name.orValue("") in ["default/socialweb-bounded"] ||
          object.?spec.?hard.orValue({}).exists(k, k.contains("nodeclaim")))
  - name: leases.pinhole.dev
    clientConfig:
      service:
        name: pinhole
        namespace: "pinhole-system"
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    # Electors give one request half of their renew deadline.
    timeoutSeconds: 2
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: ["kube-system"]}
    rules:
      - apiGroups: [coordination.k8s.io]
        apiVersions: [v1]
        resources: [leases]
        operations: [UPDATE, DELETE]
        scope: Namespaced
    matchConditions:
      - name: guarded
        expression: >-
          request.namespace + "/" + oldObject.metadata.name in ["kube-system/socialweb-nodeclaims"]
      # Renewals, releases and taking a released Lease never wait for pinhole.
      - name: displaces-holder
        expression: >-
          oldObject.?spec.?holderIdentity.orValue("") != "" && (object == null ||
          !(object.?spec.?holderIdentity.orValue("") in ["", string(oldObject.spec.holderIdentity)]))
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: pinhole
spec:
  priorityLevelConfiguration: {name: pinhole}
  matchingPrecedence: 1000
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {name: pinhole, namespace: pinhole-system}
      resourceRules:
        - {verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}
---
# Requests keep their seats in the API server while they wait for pinhole, so its own requests need seats apart.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: pinhole
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    limitResponse:
      type: Queue
      queuing: {queues: 1, handSize: 1, queueLengthLimit: 1000}
