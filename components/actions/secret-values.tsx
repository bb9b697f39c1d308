import { useQuery } from '@tanstack/react-query';
import { Eye, EyeOff, Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { getText, postJson, urlOf } from '@/components/data/http';
import { useConnectionStatus } from '@/components/data/use-stream';
import { IconButton } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { messageOf } from '@/lib/api/errors';
import type { RevealedValue, RevealRequest } from '@/lib/api/features/actions';
import { isRecord, type KubeObject } from '@/lib/kube/object';
import type { ObjectIdentity } from '@/lib/kube/reference';

const RECHECK_MS = 5000;

/**
 * A Secret's keys. A value is fetched when asked for. It is forgotten when it is hidden or outdated,
 * when the session ends, and when the Secret can no longer be read.
 */
export function SecretValues({
  target,
  secret,
  onEdit,
}: {
  target: ObjectIdentity;
  secret: KubeObject;
  /** Undefined where nothing may be written. */
  onEdit: ((key: string) => void) | undefined;
}): ReactNode {
  const keys = Object.keys(isRecord(secret.data) ? secret.data : {});
  if (keys.length === 0) return null;
  return (
    <section
      aria-label="Values"
      className="max-h-1/2 shrink-0 overflow-y-auto border-b py-1.5 pr-2 pl-4"
    >
      <p className="pb-1 text-xs text-muted">
        Values are read on request, and the audit log records it.
      </p>
      <ul key={secret.metadata.resourceVersion}>
        {keys.map((key) => (
          <SecretValue key={key} request={{ ...target, key }} onEdit={onEdit} />
        ))}
      </ul>
    </section>
  );
}

function SecretValue({
  request,
  onEdit,
}: {
  request: RevealRequest;
  onEdit?: (key: string) => void;
}): ReactNode {
  // Not a query or a mutation, whose caches would keep the value.
  const [shown, setShown] = useState<RevealedValue & { at: number }>();
  const [failure, setFailure] = useState('');
  const { key, ...identity } = request;
  const { phase } = useConnectionStatus();
  // Losing `get` on a Secret changes no row while `list` is still allowed, so this polls for it.
  const { errorUpdatedAt } = useQuery({
    queryKey: ['readable-secret', identity],
    queryFn: ({ signal }) =>
      getText(urlOf('/api/object', { ...identity, kind: 'secrets' }), signal),
    enabled: shown !== undefined,
    refetchInterval: RECHECK_MS,
    refetchIntervalInBackground: true,
    gcTime: 0,
  });
  if (shown && (phase === 'signed-out' || errorUpdatedAt > shown.at)) setShown(undefined);

  async function reveal() {
    setFailure('');
    try {
      const answer = await postJson('/api/secrets/reveal', request);
      setShown({ ...((await answer.json()) as RevealedValue), at: Date.now() });
    } catch (error) {
      setFailure(messageOf(error));
    }
  }

  return (
    <li>
      <div className="flex items-center">
        <span className="min-w-0 flex-1 truncate font-mono text-xs">{key}</span>
        {shown?.isBinary && <span className="px-2 text-xs text-muted">binary, as base64</span>}
        {shown && <CopyButton text={shown.value} label={`Copy ${key}`} />}
        {onEdit && !shown?.isBinary && (
          <IconButton
            icon={Pencil}
            label={`Edit the value of ${key}`}
            onClick={() => onEdit(key)}
          />
        )}
        <IconButton
          icon={shown ? EyeOff : Eye}
          label={`${shown ? 'Hide' : 'Reveal'} ${key}`}
          onClick={shown ? () => setShown(undefined) : reveal}
        />
      </div>
      {shown && (
        <pre className="mr-2 mb-1 rounded-md border bg-panel px-2 py-1 font-mono text-xs wrap-anywhere whitespace-pre-wrap">
          {shown.value || <span className="font-sans text-muted">The value is empty.</span>}
        </pre>
      )}
      {failure && (
        <p role="alert" className="wrap-anywhere text-bad">
          {failure}
        </p>
      )}
    </li>
  );
}
