import { whyNoNode } from './requirements';

const reason = whyNoNode();
if (reason) {
  console.error(reason);
  process.exit(1);
}
