# For a hub cluster that does not run Karmada. Do not apply it to one that does: Karmada brings its
# own definition of this resource, and this one would replace it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceinterpretercustomizations.config.karmada.io
spec:
  group: config.karmada.io
  scope: Cluster
  names:
    kind: ResourceInterpreterCustomization
    listKind: ResourceInterpreterCustomizationList
    plural: resourceinterpretercustomizations
    singular: resourceinterpretercustomization
    shortNames: [ric]
    categories: [karmada-io]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Target-API-Version, type: string, jsonPath: .spec.target.apiVersion }
        - { name: Target-Kind, type: string, jsonPath: .spec.target.kind }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: Lua scripts that say what the objects of one kind mean.
          type: object
          required: [spec]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              type: object
              required: [target, customizations]
              properties:
                target:
                  description: The kind that the scripts apply to, at one version.
                  type: object
                  required: [apiVersion, kind]
                  properties:
                    apiVersion: { type: string }
                    kind: { type: string }
                customizations:
                  description: A script for each operation, which defines the function named there.
                  type: object
                  properties:
                    retention:
                      description: Retain(desired, observed) returns the desired object, with what a cluster set.
                      type: object
                      required: [luaScript]
                      properties:
                        luaScript: { type: string }
                    replicaResource:
                      description: GetReplicas(object) returns a count, and what each replica requires.
                      type: object
                      required: [luaScript]
                      properties:
                        luaScript: { type: string }
                    componentResource:
                      description: GetComponents(object) returns the parts, each with its count and requirements.
                      type: object
                      required: [luaScript]
                      properties:
                        luaScript: { type: string }
                    replicaRevision:
                      description: ReviseReplica(object, replicas) returns the object with that count.
                      type: object
                      required: [luaScript]
                      properties:
                        luaScript: { type: string }
                    statusReflection:
                      description: ReflectStatus(object) returns the part of the status that matters.
                      type: object
                      required: [luaScript]
                      properties:
                        luaScript: { type: string }
                    statusAggregation:
                      description: AggregateStatus(object, items) returns the object, with a status from all clusters.
                      type: object
                      required: [luaScript]
                      properties:
                        luaScript: { type: string }
                    healthInterpretation:
                      description: InterpretHealth(object) returns true or false.
                      type: object
                      required: [luaScript]
                      properties:
                        luaScript: { type: string }
                    dependencyInterpretation:
                      description: GetDependencies(object) returns references to the objects that it needs.
                      type: object
                      required: [luaScript]
                      properties:
                        luaScript: { type: string }
