import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const VARIANTS = {
  outline: 'border bg-canvas px-2.5 hover:border-line-strong hover:bg-hover',
  ghost: 'px-2 text-muted hover:bg-hover hover:text-ink aria-expanded:bg-hover',
  primary: 'bg-accent px-2.5 text-on-accent hover:brightness-110 focus-visible:outline-offset-2',
  danger: 'border px-2.5 text-bad hover:bg-bad-soft',
  icon: 'w-7 justify-center text-muted hover:bg-hover hover:text-ink',
};

export type Variant = keyof typeof VARIANTS;

/** For a link that should look like a button. */
export function buttonClass(variant: Variant = 'outline'): string {
  return clsx(
    'inline-flex h-7 shrink-0 items-center gap-1.5 rounded-md font-medium whitespace-nowrap',
    'disabled:opacity-50 aria-pressed:bg-accent-soft aria-pressed:text-accent',
    VARIANTS[variant],
  );
}

type ButtonProps = ComponentProps<'button'>;

export function Button({
  variant,
  className,
  ...props
}: ButtonProps & { variant?: Variant }): ReactNode {
  return <button type="button" className={clsx(buttonClass(variant), className)} {...props} />;
}

export function IconButton({
  icon: Icon,
  label,
  ...props
}: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <Button variant="icon" aria-label={label} title={label} {...props}>
      <Icon />
    </Button>
  );
}
