import { spawnSync } from 'node:child_process';
import { startLoquat, startPythonExample } from '../agents/start.js';
import { Chat, expect, test } from './support/test.js';

test('examples/python keeps the rules, and holds a stored conversation behind --agent', async ({ page }) => {
  const agent = await startPythonExample();
  const loquat = await startLoquat(['--agent', agent.url]);
  try {
    const check = spawnSync(process.env.LOQUAT_BIN ?? 'target/debug/loquat', ['check', agent.url], { encoding: 'utf8' });
    expect(check.status, check.stdout + check.stderr).toBe(0);
    await page.goto(loquat.url);
    const chat = new Chat(page.locator('loquat-chat'));
    await chat.submit('One two three');
    await expect(chat.answers).toHaveText(['Words in message 1: 3']);
    await chat.idle();
    await page.reload();
    await expect(chat.answers).toHaveCount(1);
    await chat.submit('Four five');
    await expect(chat.answers).toHaveText(['Words in message 1: 3', 'Words in message 2: 2']);
  } finally {
    loquat.stop();
    agent.stop();
  }
});
