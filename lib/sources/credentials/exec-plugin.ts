import { messageOf } from '@/lib/api/errors';
import { Backoff } from '@/lib/async/backoff';
import { systemClock } from '@/lib/async/clock';
import type { ExecConfig } from '@/lib/sources/cluster-config';
import type { Grant } from './credentials';
import { HeldError, type PluginGate } from './plugin-gate';
import { PluginError } from './run-plugin';

/** A run that a user asked for has time for a password and a second factor. */
const SIGN_IN_TIMEOUT_MS = 180_000;

/**
 * This many rejected tokens in a row are replaced without a backoff, as a token may just have been
 * revoked.
 */
const FREE_REJECTIONS = 2;
const REJECTION_BACKOFF = { firstMs: 2000, longestMs: 300_000, forgetAfterMs: 3_600_000 };
const REJECTED = 'the server does not accept what the credential plugin gives (HTTP 401)';

export interface PluginOptions {
  gate: PluginGate;
  timeoutMs: number;
  signal: AbortSignal;
  /** Called when `prompt` or `needsSignIn` changes. */
  onChange(): void;
  /** Called when the plugin may run again without a user's request. */
  onRelease(): void;
}

/** One context's exec plugin. After a hang or a prompt it runs only on `signIn`. */
export class ExecPlugin {
  /** What the running plugin has printed so far. */
  prompt = '';
  private rejections = 0;
  private readonly backoff = new Backoff(REJECTION_BACKOFF, systemClock);
  private retryAt = 0;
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
    this.retry();
  }

  /** Lets the next run skip the backoff. */
  retry(): void {
    this.requested = true;
    this.retryAt = 0;
  }

  accepted(): void {
    this.rejections = 0;
    this.backoff.reset();
  }

  rejected(): void {
    if (++this.rejections > FREE_REJECTIONS) this.retryAt = Date.now() + this.backoff.next();
  }

  async run(): Promise<Grant> {
    if (this.stoppedBecause !== undefined) throw new PluginError(this.stoppedBecause);
    if (Date.now() < this.retryAt) throw new PluginError(REJECTED);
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
      const wantsUser =
        error instanceof HeldError || (error instanceof PluginError && error.needsUser);
      if (wantsUser) this.stoppedBecause = messageOf(error);
      throw error;
    } finally {
      this.prompt = '';
      onChange();
    }
  }
}
