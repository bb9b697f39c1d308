import { useEffect, useState, type ReactNode } from 'react';
import { useStored } from '@/components/data/use-stored';
import { useIsSimulated } from '@/components/dock/use-is-simulated';
import { Button } from '@/components/ui/button';
import type { Attempt } from './use-terminal';

const IMAGE = 'debug-image';
const NAMESPACE = 'node-shell-namespace';

const readText = (stored: unknown): string => (typeof stored === 'string' ? stored : '');

interface Props {
  cluster: string;
  isForNode: boolean;
  onStart: (choice: Pick<Attempt, 'image' | 'podNamespace'>) => void;
}

/** Keeps the choices of an attempt that has worked, for the next form. */
export function useRememberChoices(worked: Attempt | undefined): void {
  const [, storeImage] = useStored(IMAGE, readText);
  const [, storeNamespace] = useStored(NAMESPACE, readText);
  useEffect(() => {
    if (worked?.image === undefined) return;
    storeImage(worked.image);
    storeNamespace(worked.podNamespace ?? '');
  }, [worked, storeImage, storeNamespace]);
}

/**
 * Says what a debug container or a node shell creates, and asks for its image. It never takes the
 * focus, since a command that was meant for a shell would be started as an image.
 */
export function ImageForm({ cluster, isForNode, onStart }: Props): ReactNode {
  const [lastImage] = useStored(IMAGE, readText);
  const [lastNamespace] = useStored(NAMESPACE, readText);
  const [image, setImage] = useState(lastImage);
  const [podNamespace, setPodNamespace] = useState(lastNamespace);
  const isSimulated = useIsSimulated()(cluster);
  return (
    <form
      className="grid shrink-0 gap-2 border-b bg-panel px-4 py-2.5"
      onSubmit={(event) => {
        event.preventDefault();
        onStart({ image: image.trim(), podNamespace: podNamespace.trim() });
      }}
    >
      <p className="text-muted">
        {isForNode
          ? 'This starts a privileged pod on the node, and opens a root shell in the node’s own files. The pod is deleted when the shell ends, and stops after 8 hours at the latest.'
          : 'This adds a container to the pod, which sees the processes and the network of the chosen one. It stops when the shell ends, but Kubernetes keeps its entry in the pod.'}
      </p>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <label className="flex items-center gap-2 font-medium">
          Image
          <input
            spellCheck={false}
            placeholder="The server’s default"
            value={image}
            onChange={({ target }) => setImage(target.value)}
            className="field w-64 font-normal"
          />
        </label>
        {isForNode && (
          <label className="flex items-center gap-2 font-medium">
            Namespace
            <input
              spellCheck={false}
              placeholder="default"
              value={podNamespace}
              onChange={({ target }) => setPodNamespace(target.value)}
              className="field w-40 font-normal"
            />
          </label>
        )}
        <Button type="submit" variant="primary" disabled={isSimulated}>
          {isForNode ? 'Start a node shell' : 'Start a debug container'}
        </Button>
        {isSimulated && <p className="text-muted">A simulated cluster starts no containers.</p>}
      </div>
    </form>
  );
}
