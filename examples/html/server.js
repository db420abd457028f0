// Serves the page, the package's folder as it is, and a scripted agent.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname } from 'node:path';
import { toNodeListener } from 'loquat/node';
import { createHandler } from 'loquat/server';

const agent = createHandler(function* () {
  yield 'Nearly. The **south tree** needs another week.';
  yield { type: 'ACTIVITY_SNAPSHOT', messageId: crypto.randomUUID(), activityType: 'ripeness', content: { tree: 'South tree', share: 0.8 } };
});

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.wasm': 'application/wasm' };

async function handle(request) {
  const { pathname } = new URL(request.url);
  if (pathname === '/agent') return agent(request);
  const file = pathname.startsWith('/loquat/') ? `node_modules${pathname}` : 'index.html';
  return readFile(file).then(
    (bytes) => new Response(bytes, { headers: { 'content-type': TYPES[extname(file)] ?? 'text/plain' } }),
    () => new Response(null, { status: 404 }),
  );
}

const server = createServer(toNodeListener(handle));
server.listen(process.env.PORT ?? 3000, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
