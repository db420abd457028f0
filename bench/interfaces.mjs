// Wall time, in milliseconds, for one answer through the interfaces that have no page.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HttpAgent } from '@ag-ui/client';
import { createStore } from '../dist/web/core.js';
import { deltas, events, median } from './answer.mjs';

const LOQUAT = process.env.LOQUAT_BIN ?? 'dist/loquat';
const folder = mkdtempSync(join(tmpdir(), 'loquat-bench-'));
const file = join(folder, 'answer.sse');

let stream = '';
const agent = createServer((_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream));
await once(agent.listen(0, '127.0.0.1'), 'listening');
const endpoint = `http://127.0.0.1:${Reflect.get(agent.address() ?? {}, 'port')}/`;
const server = spawn(LOQUAT, ['serve', '--port', '0', '--data', join(folder, 'data'), '--agent', endpoint], { env: { ...process.env, LOQUAT_TOKEN: 'benchmark-token-0123456789' } });
const [origin] = /http:\/\/[\d.:]+/.exec(String(await once(server.stdout, 'data'))) ?? [];

const cli = (/** @type {string[]} */ ...args) => () => execFileSync(LOQUAT, args, { maxBuffer: Infinity });

/** @type {Record<string, () => unknown>} */
const INTERFACES = {
  async 'store in Node'() {
    const store = await createStore({ endpoint });
    store.send('Go');
    await new Promise((resolve) => store.subscribe(() => store.snapshot().running || resolve(0)));
    if (store.snapshot().phase !== 'idle') throw new Error(store.snapshot().failure?.kind);
  },
  '@ag-ui/client': () => new HttpAgent({ url: endpoint }).runAgent(),
  async 'POST /agent, with --agent'() {
    const headers = { authorization: 'Bearer benchmark-token-0123456789', 'content-type': 'application/json' };
    const response = await fetch(`${origin}/agent`, { method: 'POST', headers, body: '{"threadId":"t","runId":"r","messages":[]}' });
    if (!(await response.text()).includes('RUN_FINISHED')) throw new Error(`the run did not finish: ${response.status}`);
  },
  'export': cli('export', file),
  'export --to html': cli('export', file, '--to', 'html'),
  'check': cli('check', file),
};

/** @type {Record<string, Record<string, number>>} */
const table = {};
for (const kilobytes of [10, 100, 1000]) {
  stream = events('ag-ui', deltas(1000 * kilobytes)).join('');
  writeFileSync(file, stream);
  for (const [name, run] of Object.entries(INTERFACES)) {
    const times = [];
    do {
      const start = performance.now();
      await run();
      times.push(performance.now() - start);
    } while (times.length < 5 && times[0] < 5_000);
    (table[name] ??= {})[`${kilobytes} KB`] = Number(median(times).toPrecision(2));
  }
}
console.table(table);
server.kill();
await once(server, 'exit');
agent.close();
rmSync(folder, { recursive: true });
