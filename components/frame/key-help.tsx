import { Keyboard } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { CONTROL_KEYS, KEYS, type Shortcut } from '@/components/hooks/keys';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { useOfferCommands } from '@/components/palette/page-commands';
import { IconButton } from '@/components/ui/button';
import { Kbd } from '@/components/ui/kbd';
import { Modal } from '@/components/ui/modal';
import { useDestinations } from './navigation-keys';

const TITLE = 'Keyboard shortcuts';

const CAPS: Record<string, string> = {
  ArrowDown: '↓',
  ArrowUp: '↑',
  ArrowLeft: '←',
  ArrowRight: '→',
  PageDown: 'PgDn',
  PageUp: 'PgUp',
  Escape: 'Esc',
};

export function KeyHelp(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const open = () => setOpen(true);
  useHotkeys({ help: open });
  useOfferCommands([{ id: 'keys', title: TITLE, icon: Keyboard, shortcut: '?', run: open }]);
  return (
    <>
      <IconButton
        icon={Keyboard}
        label={TITLE}
        aria-keyshortcuts="?"
        onClick={open}
        className="max-md:hidden"
      />
      {isOpen && (
        <Modal title={TITLE} onClose={() => setOpen(false)} className="max-w-5xl">
          <KeyList />
        </Modal>
      )}
    </>
  );
}

function KeyList() {
  const destinations = useDestinations().map(({ title, stroke }) => ({
    where: 'Go to',
    does: title,
    strokes: [stroke],
  }));
  const all: Shortcut[] = [...Object.values(KEYS), ...CONTROL_KEYS, ...destinations];
  return (
    <div role="group" aria-label="Keys" tabIndex={0} className="overflow-y-auto px-4 pt-3">
      <div className="columns-2xs gap-8">
        {[...new Set(all.map(({ where }) => where))].map((heading) => (
          <section key={heading} className="break-inside-avoid pb-4">
            <h3 className="pb-1 text-xs font-medium text-faint">{heading}</h3>
            <dl>
              {all.map((one) => one.where === heading && <KeyLine key={one.does} {...one} />)}
            </dl>
          </section>
        ))}
      </div>
    </div>
  );
}

function KeyLine({ does, strokes, shownAs }: Shortcut) {
  return (
    <div className="flex items-baseline justify-between gap-3 py-0.5">
      <dt>{does}</dt>
      <dd className="flex gap-1">
        {(shownAs ? [shownAs] : strokes).map((stroke) => (
          <Kbd key={stroke}>
            {CAPS[stroke] ?? stroke.replace(/\+(.)/, (_, key: string) => ` ${key.toUpperCase()}`)}
          </Kbd>
        ))}
      </dd>
    </div>
  );
}
