import type { Clock } from '@/lib/async/clock';
import type { Decision } from '@/lib/sources/api-server/access-review';

/** An API server reloads its authorization configuration without notice. */
const ASK_MS = 15_000;
const ASK_AGAIN_MS = 2000;

/** A cluster whose reviews have failed for this long cannot be asked, and so allows nothing. */
const LONGEST_FAILURE_MS = 10_000;

/** How long a cluster keeps no decision after an authorizer has denied what RBAC allows. */
const OVERRULED_MS = 10 * 60_000;

export interface AuthorizersOptions {
  hasWebhook(): Promise<boolean | undefined>;
  /** The operator says that any webhook comes after RBAC, which a cluster does not reveal. */
  isRbacFirst: boolean;
  /** Something has come to light that makes every kept decision doubtful. */
  onDoubt(): void;
  clock: Clock;
  signal: AbortSignal;
}

/** What is known of one cluster's chain of authorizers, in which the first to allow or deny decides. */
export class Authorizers {
  /** Settles when the cluster has first been asked for its chain. It is undefined after that. */
  firstAnswer: Promise<void> | undefined;
  /** Undefined if the cluster does not say. */
  private hasWebhook: boolean | undefined;
  private hasAbac = false;
  private isAsking = false;
  private hasNamedRbac = false;
  private hasAssumedRbac = false;
  private failingSince: number | undefined;
  private overruledUntil = 0;

  constructor(private readonly options: AuthorizersOptions) {}

  /** Only a webhook can deny, so without one the cluster allows all that its roles and bindings do. */
  get hasNoWebhook(): boolean {
    return this.hasWebhook === false;
  }

  /** Whether the cluster has shown an authorizer that can allow a user what no binding does. */
  get hasOtherThanRbac(): boolean {
    return this.hasAbac || this.hasWebhook === true;
  }

  /** False while reviews fail, and while a webhook may deny what RBAC allows, which it does without notice. */
  get isRbacReliable(): boolean {
    const { isRbacFirst, clock } = this.options;
    const hasAsked = this.isAsking && !this.firstAnswer;
    if (hasAsked && !this.hasNoWebhook && !isRbacFirst) return false;
    const now = clock.now();
    return now >= this.overruledUntil && now < (this.failingSince ?? now) + LONGEST_FAILURE_MS;
  }

  /** From the first call on, it asks the cluster for its chain at intervals. */
  startAsking(): void {
    if (this.isAsking) return;
    this.isAsking = true;
    this.firstAnswer = this.ask().then(() => {
      this.firstAnswer = undefined;
      void this.keepAsking();
    });
  }

  /** Takes note of the result of a review. */
  observe({ failure, hasAuthorizerFailed, allowedBy, hasAbac }: Decision): void {
    if (hasAbac) this.hasAbac = true;
    if (failure && !hasAuthorizerFailed) this.failingSince ??= this.options.clock.now();
    else this.failingSince = undefined;
    if (allowedBy !== 'rbac') return;
    this.hasNamedRbac = true;
    if (this.hasAssumedRbac) this.doubt();
  }

  /**
   * Whether it was RBAC that allowed something that the roles and bindings allow. A review without
   * a reason counts only in a cluster that gives no sign of another authorizer.
   */
  attributeToRbac({ allowedBy }: Decision): boolean {
    if (allowedBy) return allowedBy === 'rbac';
    if (this.hasNamedRbac || this.hasWebhook) return false;
    this.hasAssumedRbac = true;
    return true;
  }

  /** An authorizer ahead of RBAC has denied something that the roles and bindings allow. */
  noteOverruling(): void {
    const now = this.options.clock.now();
    if (now >= this.overruledUntil) this.doubt();
    this.overruledUntil = now + OVERRULED_MS;
  }

  private async keepAsking(): Promise<void> {
    const { clock, signal } = this.options;
    for (;;) {
      await clock.sleep(ASK_MS, signal);
      if (signal.aborted) return;
      await this.ask();
    }
  }

  private async ask(): Promise<void> {
    const { hasWebhook, clock, signal } = this.options;
    const hadNone = this.hasNoWebhook;
    let answer = await hasWebhook();
    if (answer === undefined && hadNone) {
      // One lost request should not cost every user their decisions.
      await clock.sleep(ASK_AGAIN_MS, signal);
      answer = await hasWebhook();
    }
    if (answer === undefined && !hadNone) return;
    this.hasWebhook = answer;
    if (answer !== false && (hadNone || this.hasAssumedRbac)) this.doubt();
  }

  private doubt(): void {
    this.hasAssumedRbac = false;
    this.options.onDoubt();
  }
}
