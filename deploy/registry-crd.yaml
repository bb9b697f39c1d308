# For a hub cluster that does not run karmada-search. Do not apply it to one that does: that server
# brings this resource itself.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceregistries.search.karmada.io
spec:
  group: search.karmada.io
  scope: Cluster
  names:
    kind: ResourceRegistry
    listKind: ResourceRegistryList
    plural: resourceregistries
    singular: resourceregistry
    categories: [karmada-io]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          description: Kinds to cache, and the clusters to cache them from. Registries add up.
          type: object
          required: [spec]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              required: [resourceSelectors]
              properties:
                targetCluster:
                  description: A cluster must pass every part. Left empty, all clusters do.
                  type: object
                  properties:
                    clusterNames: { type: array, items: { type: string } }
                    exclude:
                      description: Never these, whatever the other parts say.
                      type: array
                      items: { type: string }
                    labelSelector:
                      type: object
                      properties:
                        matchLabels: { type: object, additionalProperties: { type: string } }
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required: [key, operator]
                            properties:
                              key: { type: string }
                              operator: { type: string, enum: [In, NotIn, Exists, DoesNotExist] }
                              values: { type: array, items: { type: string } }
                    fieldSelector:
                      description: Chooses by where a cluster runs.
                      type: object
                      properties:
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required: [key, operator, values]
                            properties:
                              key: { type: string, enum: [provider, region, zone] }
                              operator: { type: string, enum: [In, NotIn] }
                              values: { type: array, minItems: 1, items: { type: string } }
                resourceSelectors:
                  type: array
                  items:
                    type: object
                    required: [apiVersion, kind]
                    properties:
                      apiVersion:
                        description: Its group counts. The version read is the cluster's preferred one.
                        type: string
                        pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      kind: { type: string, minLength: 1 }
                      namespace:
                        description: Left out, all namespaces.
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$
                backendStore:
                  description: Accepted so that Karmada's objects apply. Fleetglass ignores it.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
