import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal, type ITheme } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';

const FONT_SIZE = 13;
const SCROLLBACK_LINES = 10_000;

/** xterm.js in an element, which it fills. */
export interface Screen {
  terminal: Terminal;
  search: SearchAddon;
}

function variable(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

function themeOfPage(): ITheme {
  return {
    background: variable('--canvas'),
    foreground: variable('--ink'),
    cursor: variable('--accent'),
    cursorAccent: variable('--canvas'),
    selectionBackground: variable('--glow'),
  };
}

/** Whether the shell should get this key. The others are left to the browser and the page. */
function isForShell(terminal: Terminal, event: KeyboardEvent, onFind: () => void): boolean {
  const { ctrlKey, metaKey, shiftKey, altKey } = event;
  const key = event.key.toLowerCase();
  if (key === 'f' && (metaKey || (ctrlKey && shiftKey))) {
    event.preventDefault();
    if (event.type === 'keydown') onFind();
    return false;
  }
  if (!ctrlKey || altKey) return true;
  if (key === '`') return false;
  // A Mac copies and pastes with ⌘, so there Ctrl always goes to the shell.
  if (navigator.userAgent.includes('Mac')) return true;
  return key !== 'v' && !(key === 'c' && terminal.hasSelection());
}

/** Resolves once the font has loaded, since its size decides the columns. The signal removes the screen. */
export async function createScreen(
  parent: HTMLElement,
  onFind: () => void,
  signal: AbortSignal,
): Promise<Screen> {
  const fontFamily = getComputedStyle(parent).fontFamily;
  await document.fonts.load(`${FONT_SIZE}px ${fontFamily}`).catch(() => undefined);
  signal.throwIfAborted();
  const terminal = new Terminal({
    fontFamily,
    fontSize: FONT_SIZE,
    lineHeight: 1.15,
    scrollback: SCROLLBACK_LINES,
    theme: themeOfPage(),
    minimumContrastRatio: 4.5,
    // The widths of Unicode 11 are behind this.
    allowProposedApi: true,
  });
  const fit = new FitAddon();
  const search = new SearchAddon();
  for (const addon of [fit, search, new Unicode11Addon()]) terminal.loadAddon(addon);
  terminal.unicode.activeVersion = '11';
  terminal.attachCustomKeyEventHandler((event) => isForShell(terminal, event, onFind));
  terminal.open(parent);
  // The next Ctrl+C is then an interrupt again.
  parent.addEventListener('copy', () => terminal.clearSelection(), { signal });

  // A tab that is not shown has no size, and keeps the one that it had.
  const fill = () => parent.clientHeight > 0 && fit.fit();
  fill();
  const observer = new ResizeObserver(fill);
  observer.observe(parent);
  const followTheme = () => (terminal.options.theme = themeOfPage());
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', followTheme, { signal });
  signal.addEventListener('abort', () => {
    observer.disconnect();
    terminal.dispose();
  });
  return { terminal, search };
}
