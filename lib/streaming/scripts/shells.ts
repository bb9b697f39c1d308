import type { Script } from './script';

const ENVIRONMENT = 'export TERM=xterm-256color LANG="${LANG:-C.UTF-8}"';

/** The closing `exit` keeps this shell as the session's leader, with the id at the end of its command line. */
const BEST_SHELL = `for shell in bash ash "$1"; do command -v "$shell" >/dev/null && break; done
"$shell"
exit`;

export const POD_SHELL: Script = {
  name: 'fleetglass-shell',
  text: `${ENVIRONMENT}\n${BEST_SHELL}`,
};

export const NODE_SHELL: Script = {
  name: 'fleetglass-node-shell',
  text: `${ENVIRONMENT}
for shell in bash sh; do
  if chroot /host $shell -c : 2>/dev/null; then chroot /host $shell; exit; fi
done
echo 'The node has no shell, so this is that of the image. The node is at /host.'
${BEST_SHELL}`,
};
