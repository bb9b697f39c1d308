import type { Rule } from '@/lib/api/features/rule';

/** A database is Ready as soon as its primary is, so only a rule sees the missing replicas. */
const databases: Rule = {
  name: 'demo-databases',
  target: { apiVersion: 'data.example.com/v1', kind: 'Database' },
  scripts: {
    InterpretHealth: `function InterpretHealth(obj)
  local ready = obj.status and obj.status.readyReplicas or 0
  return ready >= obj.spec.replicas
end
`,
    InterpretReplica: `function GetReplicas(obj)
  return obj.spec.replicas, { resourceRequest = obj.spec.resources }
end
`,
    ReviseReplica: `function ReviseReplica(obj, replicas)
  obj.spec.replicas = replicas
  return obj
end
`,
    InterpretStatus: `function ReflectStatus(obj)
  local status = obj.status or {}
  return {
    endpoint = status.endpoint,
    ready = (status.readyReplicas or 0) .. " of " .. obj.spec.replicas,
  }
end
`,
    InterpretDependency: `function GetDependencies(obj)
  local namespace = obj.metadata.namespace
  return {
    { apiVersion = "v1", kind = "Secret", namespace = namespace, name = obj.spec.secretName },
  }
end
`,
  },
};

const certificates: Rule = {
  name: 'demo-certificates',
  target: { apiVersion: 'pki.example.com/*', kind: '*' },
  openLibs: true,
  scripts: {
    ArgoHealth: `local status = obj.status or {}
for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "Ready" and condition.status == "False" then
    return { status = "Degraded", message = condition.message }
  end
end
if status.notAfter == nil then
  return { status = "Progressing", message = "Waiting to be issued" }
end
return { status = "Healthy", message = "Valid until " .. string.sub(status.notAfter, 1, 10) }
`,
  },
};

const pipelines: Rule = {
  name: 'demo-pipelines',
  target: { apiVersion: 'data.example.com/v1', kind: 'Pipeline' },
  scripts: {
    InterpretHealth: `function InterpretHealth(obj)
  return obj.status ~= nil and obj.status.state == "RUNNING"
end
`,
    InterpretComponent: `local kube = require("kube")

function GetComponents(obj)
  local components = {}
  for _, stage in ipairs(obj.spec.stages) do
    local memory = kube.resourceAdd(stage.memory, obj.spec.memoryOverhead)
    table.insert(components, {
      name = stage.name,
      replicas = stage.workers,
      replicaRequirements = { resourceRequest = { cpu = stage.cpu, memory = memory } },
    })
  end
  return components
end
`,
  },
};

/** Queues have no rule, so that a visitor can try writing one. */
export const DEMO_RULES: Rule[] = [certificates, databases, pipelines];
