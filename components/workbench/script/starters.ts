import type { Purpose } from '@/lib/api/features/interpreter-operations';

/** Each script works on any object, even one without a spec or a status. */
export const STARTERS: Record<Purpose, string> = {
  InterpretHealth: `function InterpretHealth(obj)
  local status = obj.status or {}
  for _, condition in ipairs(status.conditions or {}) do
    if condition.type == "Ready" or condition.type == "Available" then
      return condition.status == "True"
    end
  end
  return status.phase == "Running" or status.phase == "Ready"
end
`,
  InterpretReplica: `local kube = require("kube")

function GetReplicas(obj)
  local spec = obj.spec or {}
  local requirements = nil
  if spec.template ~= nil and spec.template.spec ~= nil then
    requirements = kube.accuratePodRequirements(spec.template)
  end
  return spec.replicas or 1, requirements
end
`,
  InterpretComponent: `local kube = require("kube")

function GetComponents(obj)
  local spec = obj.spec or {}
  local main = { name = "main", replicas = spec.replicas or 1 }
  if spec.template ~= nil and spec.template.spec ~= nil then
    main.replicaRequirements = kube.accuratePodRequirements(spec.template)
  end
  return { main }
end
`,
  InterpretStatus: `function ReflectStatus(obj)
  local status = obj.status or {}
  return {
    phase = status.phase,
    readyReplicas = status.readyReplicas,
    conditions = status.conditions,
  }
end
`,
  InterpretDependency: `local kube = require("kube")

function GetDependencies(obj)
  local spec = obj.spec or {}
  local namespace = (obj.metadata or {}).namespace
  local needs = {}
  if spec.template ~= nil and spec.template.spec ~= nil then
    needs = kube.getPodDependencies(spec.template, namespace) or {}
  end
  if spec.secretName ~= nil then
    table.insert(needs, {
      apiVersion = "v1",
      kind = "Secret",
      namespace = namespace,
      name = spec.secretName,
    })
  end
  return needs
end
`,
  Retain: `function Retain(desired, observed)
  -- An autoscaler in the member cluster owns the number of replicas.
  if desired.spec ~= nil and observed.spec ~= nil then
    desired.spec.replicas = observed.spec.replicas
  end
  return desired
end
`,
  ReviseReplica: `function ReviseReplica(obj, replicas)
  obj.spec = obj.spec or {}
  obj.spec.replicas = replicas
  return obj
end
`,
  AggregateStatus: `function AggregateStatus(obj, items)
  local ready = 0
  for _, item in ipairs(items or {}) do
    local status = item.status or {}
    ready = ready + (status.readyReplicas or 0)
  end
  obj.status = obj.status or {}
  obj.status.readyReplicas = ready
  return obj
end
`,
  ArgoHealth: `-- Healthy, Progressing, Suspended, Degraded, Missing or Unknown
local status = obj.status or {}
for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "Ready" and condition.status == "True" then
    return { status = "Healthy", message = condition.message }
  end
  if condition.type == "Ready" and condition.status == "False" then
    return { status = "Degraded", message = condition.message }
  end
end
return { status = "Progressing", message = "Waiting for the Ready condition" }
`,
};
