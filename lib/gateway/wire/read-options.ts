import { LIMITS } from '@/lib/api/limits';
import { StatusError } from './status';

export interface ReadOptions {
  labelSelector: string;
  fieldSelector: string;
  resourceVersion: string;
  /** The list must be the one at that very version. */
  isExact: boolean;
  limit: number;
  continueToken: string;
  timeoutSeconds: number;
  allowsBookmarks: boolean;
  /** Undefined where the version decides it. */
  sendsInitialEvents: boolean | undefined;
}

/** Reads a boolean parameter as Kubernetes does: anything but these two values is true. */
export function flagOf(query: URLSearchParams, name: string): boolean | undefined {
  const value = query.get(name)?.toLowerCase();
  return value === undefined ? undefined : value !== '0' && value !== 'false';
}

/** Refuses what an API server refuses. */
export function readOptionsOf(query: URLSearchParams, isWatch: boolean): ReadOptions {
  const text = (name: string): string => {
    const value = query.get(name) ?? '';
    if (Buffer.byteLength(value) <= LIMITS.queryBytes) return value;
    throw new StatusError(400, `${name} is over the limit of 4 KiB`);
  };
  const count = (name: string): number => {
    if (/^(-?\d+)?$/.test(text(name))) return Math.max(Number(text(name)), 0);
    throw new StatusError(400, `${name} must be a whole number`);
  };
  const [match, resourceVersion, continueToken] = [
    'resourceVersionMatch',
    'resourceVersion',
    'continue',
  ].map(text) as [string, string, string];
  const sendsInitialEvents = flagOf(query, 'sendInitialEvents');
  const isStreamed = sendsInitialEvents !== undefined;

  const rules: [isBroken: boolean, field: string, rule: string][] = isWatch
    ? [
        [
          isStreamed && match !== 'NotOlderThan',
          'resourceVersionMatch',
          'must be NotOlderThan with sendInitialEvents',
        ],
        [!isStreamed && match !== '', 'resourceVersionMatch', 'needs sendInitialEvents on a watch'],
      ]
    : [
        [isStreamed, 'sendInitialEvents', 'is only for a watch'],
        [
          !['', 'Exact', 'NotOlderThan'].includes(match),
          'resourceVersionMatch',
          'must be Exact or NotOlderThan',
        ],
        [match !== '' && resourceVersion === '', 'resourceVersionMatch', 'needs a resourceVersion'],
        [match !== '' && continueToken !== '', 'resourceVersionMatch', 'cannot go with continue'],
        [
          match === 'Exact' && resourceVersion === '0',
          'resourceVersionMatch',
          'cannot be Exact for version 0',
        ],
      ];
  const [, field, rule] = rules.find(([isBroken]) => isBroken) ?? [];
  if (field && rule) {
    const causes = [{ reason: 'FieldValueForbidden', field, message: rule }];
    throw new StatusError(422, `${field} ${rule}`, {
      group: 'meta.k8s.io',
      kind: 'ListOptions',
      causes,
    });
  }
  if (continueToken && !['', '0'].includes(resourceVersion)) {
    throw new StatusError(400, 'resourceVersion cannot go with continue');
  }

  const limit = count('limit');
  return {
    labelSelector: text('labelSelector'),
    fieldSelector: text('fieldSelector'),
    resourceVersion,
    continueToken,
    limit,
    sendsInitialEvents,
    isExact: match === 'Exact' || (match === '' && limit > 0),
    timeoutSeconds: count('timeoutSeconds'),
    allowsBookmarks: flagOf(query, 'allowWatchBookmarks') ?? false,
  };
}

/** The one name that the field selector asks for, as kubectl writes it to follow an object. */
export function selectedName(query: URLSearchParams): string | undefined {
  return /^metadata\.name=([^,]+)$/.exec(query.get('fieldSelector') ?? '')?.[1];
}
