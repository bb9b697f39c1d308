import { legacyHookDecode } from '@exodus/bytes/encoding-browser.js';
import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Menu } from '@/components/ui/menu';
import { LIMITS } from '@/lib/api/limits';
import { TEMPLATES } from './templates';

/** Texts as the documents of one manifest, with the line ends that the editor uses. */
export function joined(texts: string[]): string {
  return texts
    .filter((text) => text.trim())
    .map((text) => text.replace(/\r\n?/g, '\n'))
    .reduce((all, text) => (all ? `${all.replace(/\n?$/, '\n')}---\n${text}` : text), '');
}

export async function readFiles(files: File[]): Promise<string> {
  if (files.reduce((sum, { size }) => sum + size, 0) > LIMITS.requestBodyBytes) {
    throw new Error('The files are over the limit of 8 MiB.');
  }
  const read = async (file: File): Promise<string> => {
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} cannot be read. If it is a folder, drop its files instead.`);
    });
    return legacyHookDecode(new Uint8Array(bytes));
  };
  return joined(await Promise.all(files.map(read)));
}

export function TemplateMenu({ onChoose }: { onChoose: (text: string) => void }): ReactNode {
  return (
    <Menu
      trigger={
        <Button>
          Add a template
          <ChevronDown className="text-faint" />
        </Button>
      }
      items={Object.entries(TEMPLATES).map(([title, text]) => ({
        title,
        run: () => onChoose(text),
      }))}
    />
  );
}
