# Generated from chart/ by `make manifests`.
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
