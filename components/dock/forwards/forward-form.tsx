import { useMutation } from '@tanstack/react-query';
import { TriangleAlert } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { detailOf, postJson } from '@/components/data/http';
import { ConfirmForm, PanelBar } from '@/components/dock/panel-parts';
import { Button } from '@/components/ui/button';
import { ignoreRepeatedClick } from '@/components/ui/modal';
import { Notice } from '@/components/ui/notice';
import type { ForwardRequest } from '@/lib/api/features/forwards';
import type { PodTarget } from '@/lib/api/features/terminals';
import { tcpPorts } from '@/lib/kube/containers';
import type { KubeObject } from '@/lib/kube/object';

const PORT_FIELD = { type: 'number', min: 1, max: 65535, className: 'field w-28 font-normal' };

interface Props {
  target: PodTarget;
  /** Undefined if it cannot be read. Its ports are then not offered. */
  object: KubeObject | undefined;
  onDone: () => void;
}

export function ForwardForm({ target, object, onDone }: Props): ReactNode {
  const ports = object ? tcpPorts(object) : [];
  const list = useId();
  const { mutate, error, variables, isPending, reset } = useMutation({
    mutationFn: async (request: ForwardRequest) =>
      (await postJson('/api/forwards', request)).text(),
    onSuccess: onDone,
  });
  const { confirmation } = detailOf(error);

  function submit(fields: FormData) {
    const localPort = Number(fields.get('localPort')) || undefined;
    const port = Number(fields.get('port'));
    if (!isPending)
      mutate({ ...target, port, localPort, confirmation: variables?.confirmation ?? '' });
  }
  const choices = ports.map(({ port, name }, index) => (
    <option key={index} value={port}>
      {name ? `${port} (${name})` : port}
    </option>
  ));
  return (
    <>
      <form
        aria-label="New port-forward"
        onChange={() => confirmation && reset()}
        onSubmit={(event) => {
          event.preventDefault();
          submit(new FormData(event.currentTarget));
        }}
      >
        <PanelBar target={target}>
          <label className="ml-2 flex items-center gap-2 font-medium">
            Port
            {target.kind === 'services' && ports.length > 0 ? (
              <select name="port" className="field font-normal">
                {choices}
              </select>
            ) : (
              <input
                name="port"
                required
                autoFocus={ports.length === 0}
                list={list}
                defaultValue={ports[0]?.port}
                {...PORT_FIELD}
              />
            )}
          </label>
          <datalist id={list}>{choices}</datalist>
          <label className="ml-2 flex items-center gap-2 font-medium">
            Local port
            <input
              name="localPort"
              autoFocus={ports.length > 0}
              placeholder="Automatic"
              {...PORT_FIELD}
            />
          </label>
          <Button
            type="submit"
            variant="primary"
            disabled={isPending}
            onClickCapture={ignoreRepeatedClick}
          >
            Forward
          </Button>
          <Button variant="ghost" onClick={onDone}>
            Cancel
          </Button>
        </PanelBar>
      </form>
      {confirmation ? (
        <ConfirmForm
          confirmation={confirmation}
          verb="Forward the port"
          onConfirm={(phrase) => mutate({ ...variables!, confirmation: phrase })}
        />
      ) : (
        error && (
          <Notice icon={TriangleAlert} tone="warn" role="alert">
            {error.message}
          </Notice>
        )
      )}
    </>
  );
}
