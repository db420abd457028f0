// Starts the example's agent with `ng serve`, and leads /agent to it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { toNodeListener } from 'loquat/node';
import { agent } from './agent.js';

const server = createServer(toNodeListener(agent)).listen(0, '127.0.0.1').unref();
await once(server, 'listening');

export default { '/agent': { target: `http://127.0.0.1:${server.address().port}` } };
