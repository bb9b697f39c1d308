import { useEffect, useRef, useState } from 'react';
import { useConnection } from '@/components/data/data-provider';
import {
  CONNECTION_LOST,
  deleteAt,
  hasCode,
  linesOf,
  postJson,
  urlOf,
} from '@/components/data/http';
import { isApiError } from '@/lib/api/errors';
import type {
  Action,
  ActionPreview,
  ActionTarget,
  Confirmation,
  RunLine,
  WaveProgress,
} from '@/lib/api/features/actions';
import {
  chosenLine,
  isSettled,
  type Line,
  checkedLines,
  takingOver,
  withHealth,
  withNews,
  withState,
} from './lines';
import { type WavePlan, wavesFor } from './wave-plan';

interface State {
  phase: 'setup' | 'checking' | 'review' | 'revising' | 'running' | 'ended';
  lines: Line[];
  /** The line diffs of the last dry run. */
  diffs?: string[];
  action?: Action;
  /** Present if the run is to go in waves. */
  plan?: WavePlan;
  /** The waves of the last run, each with the latest word on it. */
  waves?: { clusters: string[]; progress?: WaveProgress }[];
  confirmation?: Confirmation | null;
  /** The id of the run under way. */
  run?: string;
  /** The run is to stop after the write under way, whose result is still to come. */
  isCancelled?: boolean;
  /** The user is being asked whether to stop the run. */
  isAskingToStop?: boolean;
  hasRun?: boolean;
  error?: Error;
}

export interface ActionFlow extends State {
  /** Starts a dry run of these targets, or by default of all that are not yet done or unchanged. */
  check: (action: Action, targets?: ActionTarget[]) => void;
  /** Repeats the dry run, with this revision chosen for every target that has it. */
  revise: (revision: string) => void;
  /** Repeats the dry run with other options, while the review stays on show. */
  recheck: (action: Action) => void;
  /** Repeats the dry run of an apply, with leave to take over the conflicts that are on show. */
  takeOver: () => void;
  /** Changes what does not need another dry run. */
  amend: (change: Pick<State, 'action' | 'plan'>) => void;
  back: () => void;
  /** Writes to the targets that are ready. */
  apply: (confirmation: string) => void;
  cancel: () => void;
  /** Cancels a short run. For a drain or a run in waves it only asks, however often it is called. */
  interrupt: () => void;
  keepGoing: () => void;
}

const LOST = `${CONNECTION_LOST} The audit log says whether it was written.`;

function advanced(state: State, news: RunLine[]): State {
  const ofWaves = news.flatMap((line) => ('wave' in line ? line.wave : []));
  return {
    ...state,
    run: news.find((line) => 'run' in line)?.run ?? state.run,
    lines: ofWaves.reduce(
      (lines, wave) => withHealth(lines, state.waves![wave.index]!.clusters, wave),
      withNews(state.lines, news),
    ),
    waves: state.waves?.map((wave, at) => ({
      ...wave,
      progress: ofWaves.findLast(({ index }) => index === at) ?? wave.progress,
    })),
  };
}

/**
 * Takes one action through its dry run, review and run. Unmounting cancels any request in flight.
 */
export function useActionFlow(chosen: ActionTarget[]): ActionFlow {
  const [state, setState] = useState<State>({ phase: 'setup', lines: chosen.map(chosenLine) });
  const update = (change: Partial<State>) => setState((now) => ({ ...now, ...change }));
  const work = useRef<AbortController>(null);
  /** What a dry run that fails goes back to. One that replaces another in flight keeps the other's. */
  const beforeCheck = useRef(state);
  useEffect(() => () => work.current?.abort(), []);

  const connection = useConnection();
  const { run, isCancelled, error } = state;
  useEffect(() => {
    if (hasCode(error, 'unauthenticated')) connection.signOut();
  }, [connection, error]);
  useEffect(() => {
    if (!run || !isCancelled) return;
    const running = work.current;
    // If the cancel request fails, closing the connection cancels the run too.
    deleteAt(urlOf('/api/actions', { run })).catch(() => running?.abort());
  }, [run, isCancelled]);

  function begin(): AbortSignal {
    work.current?.abort();
    work.current = new AbortController();
    return work.current.signal;
  }

  const isKept = (line: Line) => state.hasRun && isSettled(line);
  const open = state.lines.filter((line) => !isKept(line));

  async function check(
    action: Action,
    targets = open.map(({ target }) => target),
    meanwhile: State['phase'] = 'checking',
  ) {
    const signal = begin();
    const { lines } = state;
    if (state.phase !== 'checking' && state.phase !== 'revising') beforeCheck.current = state;
    const before = beforeCheck.current;
    update({ phase: meanwhile, action, error: undefined });
    try {
      const response = await postJson('/api/actions/preview', { action, targets }, signal);
      const { items, diffs, confirmation } = (await response.json()) as ActionPreview;
      update({
        phase: 'review',
        // The returned targets record which values they may overwrite. A later change is a new
        // conflict.
        ...(action.type === 'edit' && { action: { ...action, overwrite: false } }),
        lines: [...lines.filter(isKept), ...checkedLines(items, lines)],
        diffs,
        waves: undefined,
        confirmation,
      });
    } catch (error) {
      if (!signal.aborted)
        update({ phase: before.phase, action: before.action ?? action, error: error as Error });
    }
  }

  async function apply(confirmation: string) {
    const { action, lines, plan } = state;
    const targets = lines.filter((line) => line.state === 'ready').map(({ target }) => target);
    const waves = plan && wavesFor(plan, lines);
    update({
      phase: 'running',
      isCancelled: false,
      isAskingToStop: false,
      error: undefined,
      lines: withState(lines, ['ready'], { state: 'waiting' }),
      waves: waves?.order.map((clusters) => ({ clusters })),
    });
    try {
      const response = await postJson(
        '/api/actions',
        { action, targets, confirmation, waves },
        begin(),
      );
      for await (const texts of linesOf(response)) {
        const news = texts.map((text) => JSON.parse(text) as RunLine);
        setState((now) => advanced(now, news));
      }
    } catch (error) {
      // Any other failure, a proxy's included, may have come after the run began.
      if (isApiError(error) && error.code !== 'unavailable')
        return update({ phase: 'review', lines, waves: undefined, error });
    }
    setState((now) => ({
      ...now,
      phase: 'ended',
      run: undefined,
      hasRun: true,
      lines: withState(now.lines, ['waiting', 'draining'], { state: 'unknown', message: LOST }),
    }));
  }

  return {
    ...state,
    check: (action, targets) => void check(action, targets),
    revise(revision) {
      const targets = open.map(({ target, revisions }) =>
        revisions?.some(({ name }) => name === revision) ? { ...target, revision } : target,
      );
      void check(state.action!, targets, 'revising');
    },
    recheck: (action) => void check(action, undefined, 'revising'),
    takeOver: () => void check(state.action!, open.map(takingOver), 'revising'),
    amend: update,
    apply: (confirmation) => void apply(confirmation),
    back() {
      work.current?.abort();
      update({
        phase: 'setup',
        lines: chosen.map(chosenLine),
        waves: undefined,
        hasRun: false,
        error: undefined,
      });
    },
    cancel: () => update({ isCancelled: true, isAskingToStop: false }),
    interrupt() {
      if (isCancelled) return;
      const waits = state.action?.type === 'drain' || state.waves !== undefined;
      update(waits ? { isAskingToStop: true } : { isCancelled: true });
    },
    keepGoing: () => update({ isAskingToStop: false }),
  };
}
