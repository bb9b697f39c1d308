export interface Shortcut {
  where: string;
  /** The strokes, in the format that `strokeOf` returns. */
  strokes: string[];
  /** A label to show instead of the strokes, if there are too many to list. */
  shownAs?: string;
  does: string;
}

function on(where: string) {
  return (does: string, ...strokes: string[]): Shortcut => ({ where, does, strokes });
}

const anywhere = on('Anywhere');
const table = on('Table');
const drawer = on('Drawer');
const pods = on('Pods, workloads and nodes');

/**
 * Shortcuts are bound by their name here, so the `?` dialog lists all of them. The `g` shortcuts
 * come from the list of pages.
 */
export const KEYS = {
  palette: anywhere('Find a page, a kind, an action or any object', 'Ctrl+k', ':'),
  help: anywhere('List these keys', '?'),
  filter: anywhere('Go to the page’s filter. Esc leaves it', '/'),
  next: anywhere('Next line', 'j'),
  previous: anywhere('Previous line', 'k'),
  clusters: anywhere('Choose clusters', 'c'),
  namespaces: anywhere('Choose namespaces', 'n'),
  status: anywhere('Which clusters are not live, and why', 's'),

  step: table('Move by a row', 'ArrowDown', 'ArrowUp'),
  page: table('Move by a screen', 'PageDown', 'PageUp'),
  first: table('First row', 'g g', 'Home'),
  last: table('Last row', 'G', 'End'),
  open: table('Open the row in the drawer', 'Enter'),
  check: table('Select the row, or a range', 'x', 'X'),
  checkAll: table('Select every row, or none', '*'),
  group: table('Group the rows', 'b'),
  pause: table('Pause or resume', 'p'),

  tab: { ...drawer('Choose a tab', ...'12345678'), shownAs: '1–8' },
  yaml: drawer('YAML', 'y'),
  logs: drawer('Logs', 'l'),
  edit: drawer('Edit the YAML', 'e'),
  actions: drawer('Open the menu of actions', 'a'),
  filterByField: drawer('Filter by the chosen field of the YAML', '='),
  addField: drawer('Add that field as a column', '+'),
  groupByField: drawer('Group by that field', 'B'),
  close: drawer('Close', 'Escape'),

  shell: pods('Open a shell', 't'),
  files: pods('Browse its files', 'f'),
  forward: pods('Forward a port', 'F'),
  command: pods('Run a command in many pods', '!'),
  dock: pods('Go to the dock, or back', 'Ctrl+`'),

  save: on('Workbench')('Preview and save', 'Ctrl+s'),
} satisfies Record<string, Shortcut>;

const query = on('Query');
const chart = on('Chart of changes');

/** Keys that a focused control handles itself. They are listed here only for the `?` dialog. */
export const CONTROL_KEYS: Shortcut[] = [
  query('Complete a key, a field or a value', 'Tab'),
  query('Go back to the rows', 'Enter'),
  chart('Move; with Shift, select', 'ArrowLeft', 'ArrowRight'),
  chart('Narrow to that time', 'Enter'),
  table('Resize, on a column’s edge', 'ArrowLeft', 'ArrowRight'),
  drawer('Choose a field, inside the YAML', 'ArrowDown', 'ArrowUp'),
  drawer('Search, inside the YAML', 'Ctrl+f'),
  on('Terminal')('Search', 'Ctrl+Shift+F'),
  on('Terminal')('Copy the selection, paste', 'Ctrl+c', 'Ctrl+v'),
  on('Workbench')('Complete', 'Ctrl+Space'),
  on('Workbench')('Indent, outdent', 'Ctrl+]', 'Ctrl+['),
];
