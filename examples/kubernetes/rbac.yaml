# The least that 'berth scale' needs for Deployments in the namespace "shop".
# For StatefulSets, add statefulsets and statefulsets/scale.
apiVersion: v1
kind: ServiceAccount
metadata: {name: berth, namespace: shop}
---
# To recommend or to publish.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: berth-read, namespace: shop}
rules:
  - apiGroups: [apps]
    resources: [deployments, deployments/scale]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: berth-read, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-read}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: shop}
---
# For 'berth scale init'. Delete this role and its binding once that has run.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: berth-init, namespace: shop}
rules:
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: berth-init, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-init}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: shop}
---
# To write. It takes effect only once it is bound:
#   kubectl -n shop create rolebinding berth-write --role berth-write --serviceaccount shop:berth
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: berth-write, namespace: shop}
rules:
  - apiGroups: [apps]
    resources: [deployments/scale]
    verbs: [patch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
