import { connect, createServer } from 'node:net';

// Runs in the node's network namespace, and accepts on a socket that its parent opened outside it.
const [port, id] = process.argv.slice(2).map(Number);
const options = { allowHalfOpen: true, noDelay: true };

process.setgroups([]);
process.setgid(id);
process.setuid(id);

process.once('disconnect', () => process.exit());
process.once('message', (_, listener) => {
  createServer(options, (client) => {
    const server = connect({ host: '127.0.0.1', port, ...options });
    client.on('error', () => server.destroy()).pipe(server);
    server.on('error', () => client.destroy()).pipe(client);
  }).listen(listener, () => process.send('listening'));
});
