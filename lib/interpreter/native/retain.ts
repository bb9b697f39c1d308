import { Field, withValue, type Fields } from './field';

const RETAIN_REPLICAS_LABEL = 'resourcetemplate.karmada.io/retain-replicas';

export function retainDeployment(desired: Field, observed: Field): Fields {
  const label = desired.at('metadata', 'labels', RETAIN_REPLICAS_LABEL).text();
  if (label !== 'true') return desired.record();
  const replicas = observed.at('spec', 'replicas');
  if (!replicas.isSet) throw replicas.mistyped(`set, as ${RETAIN_REPLICAS_LABEL} keeps it`);
  return withValue(desired, ['spec', 'replicas'], replicas.integer());
}

/** What the scheduler and admission gave the pod replaces what is desired, even if it is nothing. */
export function retainPod(desired: Field, observed: Field): Fields {
  const wanted = desired.at('spec');
  const running = observed.at('spec');
  const spec = mirrored(wanted, running, ['nodeName', 'serviceAccountName', 'volumes']);
  for (const list of ['containers', 'initContainers']) {
    if (!wanted.at(list).isSet) continue;
    const twins = new Map(
      running
        .at(list)
        .items()
        .map((one) => [nameOf(one), one]),
    );
    const containers = wanted.at(list).items();
    spec[list] = containers.map((container) => {
      const twin = twins.get(nameOf(container));
      return twin ? mirrored(container, twin, ['volumeMounts']) : container.value;
    });
  }
  return withValue(desired, ['spec'], spec);
}

export function retainServiceAccount(desired: Field, observed: Field): Fields {
  const retained = { ...desired.record() };
  for (const list of ['secrets', 'imagePullSecrets']) {
    const merged = desired.at(list).items();
    const names = new Set(merged.map(nameOf));
    for (const secret of observed.at(list).items()) {
      if (!names.has(nameOf(secret))) merged.push(secret);
      names.add(nameOf(secret));
    }
    if (merged.length > 0) retained[list] = merged.map((secret) => secret.value);
  }
  return retained;
}

export function retainSecret(desired: Field, observed: Field): Fields {
  const isToken = desired.at('type').value === 'kubernetes.io/service-account-token';
  return isToken ? retainPaths('data')(desired, observed) : desired.record();
}

/** Takes the observed value at each of these paths, unless it is unset, zero or blank. */
export function retainPaths(...paths: string[]): (desired: Field, observed: Field) => Fields {
  return (desired, observed) => {
    let retained = desired.record();
    for (const keys of paths.map((path) => path.split('.'))) {
      const { value } = observed.at(...keys);
      if (value) retained = withValue(new Field(retained), keys, value);
    }
    return retained;
  };
}

function mirrored(target: Field, source: Field, keys: string[]): Fields {
  let copy = target.record();
  for (const key of keys)
    copy = withValue(new Field(copy), [key], source.at(key).value || undefined);
  return copy;
}

function nameOf(item: Field): string {
  return item.at('name').text();
}
