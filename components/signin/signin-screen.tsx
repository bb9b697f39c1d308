import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonClass } from '@/components/ui/button';
import { Logo } from '@/components/ui/logo';
import type { AuthMode, SignInFailure } from '@/lib/api/features/access';

const ASK_ADMIN = 'The server’s log has the cause.';

const FAILURES = new Map<string, string>(
  Object.entries({
    token: 'That token was not accepted. Use the link from the latest start.',
    state: 'That sign-in was not started in this browser, or took over ten minutes. Try again.',
    denied: 'The identity provider did not sign you in.',
    answer: `The identity provider’s answer did not pass the checks. ${ASK_ADMIN}`,
    name: `Your name or one of your groups is missing, unverified or reserved by Kubernetes. ${ASK_ADMIN}`,
    provider: `The identity provider cannot be reached. ${ASK_ADMIN}`,
  } satisfies Record<SignInFailure, string>),
);

const SUBMIT = `${buttonClass('primary')} mt-2 min-h-9 justify-center`;

interface Props {
  auth: AuthMode;
  next: string;
  failed: string;
  hasEnded: boolean;
}

export function SignInScreen({ auth, next, failed, hasEnded }: Props): ReactNode {
  const failure = FAILURES.get(failed);
  const refusal = failure && (
    <p id="refusal" role="alert" className="flex gap-2">
      <CircleAlert className="mt-[3px] text-accent" />
      {failure}
    </p>
  );
  const isAfresh = hasEnded || failed === 'name';
  const start = `/signin/start?${new URLSearchParams({ next, ...(isAfresh && { afresh: '1' }) })}`;
  return (
    <main className="grid min-h-dvh place-items-center bg-panel p-6">
      <div className="w-full max-w-sm rounded-xl border bg-canvas p-8">
        <Logo className="size-9" />
        <h1 className="mt-5 text-lg font-semibold">
          {hasEnded ? 'You are signed out' : 'Sign in to Fleetglass'}
        </h1>
        {auth === 'token' && <TokenForm next={next} refusal={refusal} />}
        {auth === 'proxy' && (
          <p className="mt-2 text-muted">
            A front proxy signs users in to this server. Open Fleetglass at that proxy’s address.
          </p>
        )}
        {auth === 'oidc' && (
          <div className="mt-2 grid gap-3">
            <p className="text-muted">
              You will see what your own permissions in each cluster allow.
            </p>
            {refusal}
            <a href={start} className={SUBMIT}>
              Sign in
            </a>
          </div>
        )}
      </div>
    </main>
  );
}

function TokenForm({ next, refusal }: { next: string; refusal: ReactNode }) {
  return (
    <>
      <p className="mt-2 text-muted">
        Open the link that the <code className="text-xs text-ink">fleetglass</code> command printed
        when it started, or paste its token here. In Kubernetes, the token is in a Secret.
      </p>
      <form method="post" action="/signin" className="mt-6 grid gap-2">
        <input type="hidden" name="next" value={next} />
        <label htmlFor="token" className="font-medium">
          Token
        </label>
        <input
          id="token"
          name="token"
          type="password"
          required
          autoFocus
          autoComplete="off"
          aria-invalid={Boolean(refusal)}
          aria-describedby={refusal ? 'refusal' : undefined}
          className="h-9 rounded-md border border-line-strong px-3 font-mono"
        />
        {refusal}
        <button className={SUBMIT}>Sign in</button>
      </form>
    </>
  );
}
