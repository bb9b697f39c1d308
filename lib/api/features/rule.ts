import { isRecord, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import type { ServedResource } from '@/lib/kube/reference';
import { OPERATION_NAMES, INTERPRETER_OPERATIONS, type Purpose } from './interpreter-operations';

export const CUSTOMIZATIONS: ServedResource = {
  group: 'config.karmada.io',
  version: 'v1alpha1',
  resource: 'resourceinterpretercustomizations',
  kind: 'ResourceInterpreterCustomization',
  namespaced: false,
};

/**
 * An Argo CD script travels in these annotations of a customization that has no script of
 * Karmada's. So one store, history and export serve both, and Karmada leaves such an object alone.
 */
export const ARGO_ANNOTATIONS = {
  script: 'fleetglass.io/argocd-health',
  openLibs: 'fleetglass.io/argocd-open-libs',
  bundled: 'fleetglass.io/argocd-bundled',
} as const;

export interface Target {
  apiVersion: string;
  kind: string;
}

/** What a ResourceInterpreterCustomization says. */
export interface Rule {
  name: string;
  target: Target;
  /** No script is empty. */
  scripts: Partial<Record<Purpose, string>>;
  /** Argo CD's `useOpenLibs`: its script has `string` and `math`. */
  openLibs?: boolean;
  /** Its Argo CD script came from a folder, and so ranks below those from `argocd-cm`. */
  bundled?: boolean;
  /**
   * Scripts that could never run. Each applies, and gives its error, only where no valid one does.
   */
  broken?: Purpose[];
}

/** Takes what it finds, whatever the object's shape. */
export function ruleOf(object: unknown): Rule {
  const annotation = (key: string): string => textAt(object, 'metadata', 'annotations', key);
  const sources = [
    ...OPERATION_NAMES.map((operation) => [
      operation,
      textAt(
        object,
        'spec',
        'customizations',
        INTERPRETER_OPERATIONS[operation].field,
        'luaScript',
      ),
    ]),
    ['ArgoHealth', annotation(ARGO_ANNOTATIONS.script)],
  ];
  return {
    name: textAt(object, 'metadata', 'name'),
    target: {
      apiVersion: textAt(object, 'spec', 'target', 'apiVersion'),
      kind: textAt(object, 'spec', 'target', 'kind'),
    },
    scripts: Object.fromEntries(sources.filter(([, source]) => source)),
    ...(annotation(ARGO_ANNOTATIONS.openLibs) === 'true' && { openLibs: true }),
    ...(annotation(ARGO_ANNOTATIONS.bundled) === 'true' && { bundled: true }),
  };
}

/** The rule as an object. `metadata` gives what else it keeps, such as labels and its version. */
export function objectOf(rule: Rule, metadata: object = {}): KubeObject {
  const earlier = valueAt(metadata, 'annotations');
  const annotations = Object.entries({
    ...(isRecord(earlier) && earlier),
    [ARGO_ANNOTATIONS.script]: rule.scripts.ArgoHealth || undefined,
    [ARGO_ANNOTATIONS.openLibs]: rule.openLibs ? 'true' : undefined,
    [ARGO_ANNOTATIONS.bundled]: rule.bundled ? 'true' : undefined,
  }).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const customizations = OPERATION_NAMES.filter((operation) => rule.scripts[operation]).map(
    (operation) => [
      INTERPRETER_OPERATIONS[operation].field,
      { luaScript: rule.scripts[operation] },
    ],
  );
  return {
    apiVersion: `${CUSTOMIZATIONS.group}/${CUSTOMIZATIONS.version}`,
    kind: CUSTOMIZATIONS.kind,
    metadata: {
      ...metadata,
      name: rule.name,
      annotations: annotations.length > 0 ? Object.fromEntries(annotations) : undefined,
    },
    spec: { target: rule.target, customizations: Object.fromEntries(customizations) },
  };
}

/** Argo CD's key for a kind: `group/Kind`, or `Kind` in the core group. It names no version. */
export function argoKeyOf({ apiVersion, kind }: Target): string {
  const slash = apiVersion.lastIndexOf('/');
  return slash < 0 ? kind : `${apiVersion.slice(0, slash)}/${kind}`;
}

/** The target that stands for one of Argo CD's keys, wildcards and all. */
export function argoTargetOf(key: string): Target {
  const slash = key.indexOf('/');
  return { apiVersion: slash < 0 ? '*' : `${key.slice(0, slash)}/*`, kind: key.slice(slash + 1) };
}
