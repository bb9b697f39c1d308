import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonClass } from '@/components/ui/button';
import { Logo } from '@/components/ui/logo';

export function SignInScreen({ next, failed }: { next: string; failed: boolean }): ReactNode {
  return (
    <main className="grid min-h-dvh place-items-center bg-panel p-6">
      <div className="w-full max-w-sm rounded-xl border bg-canvas p-8">
        <Logo className="size-9" />
        <h1 className="mt-5 text-lg font-semibold">Sign in to Fleetglass</h1>
        <p className="mt-2 text-muted">
          Open the link that the <code className="text-xs text-ink">fleetglass</code> command
          printed when it started, or paste the token from that link here.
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
            aria-invalid={failed}
            aria-describedby={failed ? 'refusal' : undefined}
            className="h-9 rounded-md border border-line-strong px-3 font-mono"
          />
          {failed && (
            <p id="refusal" role="alert" className="flex gap-2">
              <CircleAlert className="mt-[3px] text-accent" />
              That token was not accepted. Use the link from the latest start.
            </p>
          )}
          <button className={`${buttonClass('primary')} mt-2 min-h-9 justify-center`}>
            Sign in
          </button>
        </form>
      </div>
    </main>
  );
}
