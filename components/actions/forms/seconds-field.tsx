import { type ReactNode, useState } from 'react';

const DAY_SECONDS = 86_400;

interface Props {
  label: string;
  seconds: number;
  least: number;
  onChange: (seconds: number) => void;
}

/** While its text is no valid number, the browser does not let the form be submitted. */
export function SecondsField({ label, seconds, least, onChange }: Props): ReactNode {
  const [draft, setDraft] = useState({ seconds, text: String(seconds) });
  if (draft.seconds !== seconds) setDraft({ seconds, text: String(seconds) });
  return (
    <label className="flex items-center gap-1.5 text-muted">
      {label}
      <input
        type="number"
        required
        min={least}
        max={DAY_SECONDS}
        value={draft.text}
        onChange={({ target }) => {
          const typed = target.validity.valid ? target.valueAsNumber : seconds;
          setDraft({ seconds: typed, text: target.value });
          onChange(typed);
        }}
        className="field w-20 text-ink"
      />
      seconds
    </label>
  );
}
