import { messageOf } from '@/lib/api/errors';
import type { ExecConfig } from '@/lib/sources/cluster-config';
import type { Grant } from './credentials';
import { HeldError, MOST_STRIKES, type PluginGate } from './plugin-gate';
import { PluginError } from './run-plugin';

/** A run that a person asked for has time for a password and a second factor. */
const SIGN_IN_TIMEOUT_MS = 180_000;

export interface PluginOptions {
  gate: PluginGate;
  timeoutMs: number;
  signal: AbortSignal;
  /** `prompt` or `needsSignIn` changed. */
  onChange(): void;
  /** It may be run again although nobody asked. */
  onRelease(): void;
}

/** One context's exec plugin. After a hang or repeated failure it runs only on `signIn`. */
export class ExecPlugin {
  /** What the running plugin has said so far. */
  prompt = '';
  /** Failed runs and rejected grants in a row. */
  private strikes = 0;
  private stoppedBecause: string | undefined;
  private requested = false;

  constructor(
    private readonly exec: ExecConfig,
    private readonly options: PluginOptions,
  ) {}

  get needsSignIn(): boolean {
    return this.stoppedBecause !== undefined;
  }

  signIn(): void {
    this.stoppedBecause = undefined;
    this.requested = true;
    // A click is worth one attempt, and so one login tab.
    this.strikes = MOST_STRIKES - 1;
  }

  accepted(): void {
    this.strikes = 0;
  }

  rejected(): void {
    this.strike('the server does not accept what the credential plugin gives (HTTP 401)');
  }

  async run(): Promise<Grant> {
    if (this.stoppedBecause !== undefined) throw new Error(this.stoppedBecause);
    const { gate, timeoutMs, signal, onChange } = this.options;
    const { requested } = this;
    this.requested = false;
    try {
      return await gate.run(this.exec, {
        signal,
        requested,
        timeoutMs: requested ? SIGN_IN_TIMEOUT_MS : timeoutMs,
        onPrompt: (text) => {
          this.prompt = text;
          onChange();
        },
        onRelease: () => {
          this.stoppedBecause = undefined;
          this.options.onRelease();
        },
      });
    } catch (error) {
      const wantsPerson =
        error instanceof HeldError || (error instanceof PluginError && error.hung);
      if (wantsPerson) this.stoppedBecause = messageOf(error);
      else this.strike(messageOf(error));
      throw error;
    } finally {
      this.prompt = '';
      onChange();
    }
  }

  private strike(cause: string): void {
    if (++this.strikes >= MOST_STRIKES) this.stoppedBecause = cause;
  }
}
