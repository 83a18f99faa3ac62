# Generated from chart/ by `make manifests`.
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
