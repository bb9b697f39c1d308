import { useEffect, useRef, useState } from 'react';
import { CONNECTION_LOST, linesOf, postJson } from '@/components/data/http';
import { useLeavePrompt } from '@/components/hooks/use-leave-prompt';
import type { ExecLine, ExecRequest } from '@/lib/api/features/exec';
import { withResult, type Group } from './groups';

export interface Run {
  command: string;
  total: number;
  answered: number;
  groups: Group[];
  isRunning: boolean;
  /** Why some pods have no result. */
  error?: Error;
}

interface CommandRun {
  run: Run | undefined;
  /** Resolves when the run has ended, however it did. */
  start(command: string, request: ExecRequest): Promise<void>;
  cancel(): void;
}

/** One run of a command at a time. Closing the tab cancels it. */
export function useCommandRun(): CommandRun {
  const [run, setRun] = useState<Run>();
  const work = useRef<AbortController>(null);
  useEffect(() => () => work.current?.abort(), []);
  useLeavePrompt(run?.isRunning ?? false);

  async function start(command: string, request: ExecRequest): Promise<void> {
    if (work.current) return;
    const { signal } = (work.current = new AbortController());
    let now: Run = {
      command,
      total: request.targets.length,
      answered: 0,
      groups: [],
      isRunning: true,
    };
    setRun(now);
    try {
      for await (const texts of linesOf(await postJson('/api/exec', request, signal))) {
        const results = texts
          .map((text) => JSON.parse(text) as ExecLine)
          .filter((line) => 'digest' in line);
        now = {
          ...now,
          answered: now.answered + results.length,
          groups: results.reduce(withResult, now.groups),
        };
        setRun(now);
      }
      if (now.answered < now.total) throw new Error(CONNECTION_LOST);
    } catch (error) {
      const cancelled = new Error(
        'Cancelled. It starts in no more pods, and is ended where it runs.',
      );
      now = { ...now, error: signal.aborted ? cancelled : (error as Error) };
    }
    work.current = null;
    setRun({ ...now, isRunning: false });
  }
  return { run, start, cancel: () => work.current?.abort() };
}
