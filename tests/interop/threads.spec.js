// A real agent, unchanged, in a stored thread.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HttpAgent } from '@ag-ui/client';
import { expect } from '@playwright/test';
import { startLoquat, startPydantic } from '../agents/start.js';
import { credentials, test } from './fixture.js';

test('pydantic-ai holds a thread across a restart, and the official client reads its events', async ({ start }) => {
  const pydantic = await start(startPydantic());
  const data = mkdtempSync(join(tmpdir(), 'loquat-'));
  let page;
  for (const content of ['What is the weather?', 'And tomorrow?']) {
    const loquat = await start(startLoquat(['--agent', pydantic.url, '--data', data]));
    const call = (path, init) => fetch(`${loquat.origin}/threads/t/${path}`, { headers: credentials(loquat), ...init });
    await call('runs', { method: 'POST', body: JSON.stringify({ messages: [{ id: content, role: 'user', content }] }) });
    await expect.poll(async () => (page = await (await call('messages')).json()).lastRun.status).toBe('finished');

    const client = new HttpAgent({ url: loquat.origin, fetch: () => call('events?after=0&live=false') });
    await client.runAgent();
    expect(client.messages).toEqual(page.messages);
    loquat.stop();
  }
  rmSync(data, { recursive: true, maxRetries: 3 });
  // A second call of the tool would mean that its first result did not get back to the agent.
  expect(page.messages.map(({ role }) => role).join(' ')).toBe('user assistant tool assistant user assistant');
  expect(page.messages[5].content).toContain('Sunny, 21 degrees');
});
