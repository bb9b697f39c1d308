import { Play, Settings2, Square } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Button, IconButton } from '@/components/ui/button';
import { ignoreRepeatedClick } from '@/components/ui/modal';
import type { ExecRequest } from '@/lib/api/features/exec';
import { splitWords } from './groups';

export type Command = Omit<ExecRequest, 'targets' | 'confirmation'>;

interface Props {
  /** Changes when the form should take the focus. */
  focusKey: string;
  /** The run button's text, or undefined while there is nothing to run in. */
  verb: string | undefined;
  isRunning: boolean;
  onRun: (text: string, command: Command) => void;
  onEdit: () => void;
  onCancel: () => void;
  /** Says where the command runs. */
  children: ReactNode;
}

export function CommandForm({
  focusKey,
  verb,
  isRunning,
  onRun,
  onEdit,
  onCancel,
  children,
}: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [showsOptions, setShowsOptions] = useState(false);
  const [mistake, setMistake] = useState('');
  useEffect(() => input.current?.focus(), [focusKey]);

  function submit(fields: FormData) {
    const text = `${fields.get('command')}`.trim();
    const shell = fields.has('shell');
    if (!text || !verb || isRunning) return;
    try {
      onRun(text, {
        command: shell ? [text] : splitWords(text),
        shell,
        container: `${fields.get('container')}`.trim(),
        timeoutSeconds: Number(fields.get('timeout')),
        parallelism: Number(fields.get('parallelism')),
      });
    } catch (error) {
      setMistake((error as Error).message);
    }
  }
  return (
    <form
      className="shrink-0 border-b py-1.5 pr-2 pl-4"
      onChange={() => {
        setMistake('');
        onEdit();
      }}
      onInvalid={() => setShowsOptions(true)}
      onKeyDown={(event) => event.key === 'Enter' && event.repeat && event.preventDefault()}
      onSubmit={(event) => {
        event.preventDefault();
        submit(new FormData(event.currentTarget));
      }}
    >
      <div
        className="flex flex-wrap items-center gap-2"
        onClickCapture={(event) => event.target !== input.current && ignoreRepeatedClick(event)}
      >
        {children}
        <input
          ref={input}
          name="command"
          aria-label="Command"
          placeholder="A command, such as df -h /"
          autoComplete="off"
          spellCheck={false}
          className="field min-w-48 flex-1 font-mono text-xs"
        />
        {isRunning ? (
          <Button key="cancel" onClick={onCancel}>
            <Square />
            Cancel
          </Button>
        ) : (
          <Button key="run" type="submit" variant="primary" disabled={!verb}>
            <Play />
            {verb ?? 'Run'}
          </Button>
        )}
        <IconButton
          icon={Settings2}
          label="Options"
          aria-pressed={showsOptions}
          onClick={() => setShowsOptions(!showsOptions)}
        />
      </div>
      {mistake && (
        <p role="alert" className="pt-1.5 text-bad">
          {mistake}
        </p>
      )}
      <div
        hidden={!showsOptions}
        className="flex flex-wrap items-center gap-x-5 gap-y-1.5 pt-1.5 *:flex *:items-center *:gap-2"
      >
        <label>
          Container
          <input
            name="container"
            placeholder="The default"
            spellCheck={false}
            className="field w-36"
          />
        </label>
        <label>
          Timeout in seconds
          <input
            name="timeout"
            type="number"
            required
            min={1}
            max={3600}
            defaultValue={30}
            className="field w-20"
          />
        </label>
        <label>
          Pods at a time
          <input
            name="parallelism"
            type="number"
            required
            min={1}
            max={64}
            defaultValue={32}
            className="field w-16"
          />
        </label>
        <label title="Turn this off for an image that has no shell">
          <input name="shell" type="checkbox" defaultChecked className="accent-accent" />
          Run it with sh
        </label>
      </div>
    </form>
  );
}
