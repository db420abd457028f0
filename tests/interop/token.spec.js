// A real browser's cookie rules against the binary's token.
import { expect, test } from '@playwright/test';
import { startLoquat, startPydantic } from '../agents/start.js';

let pydantic, loquat;
test.beforeAll(async () => {
  pydantic = await startPydantic();
  loquat = await startLoquat(['--agent', pydantic.url]);
});
test.afterAll(() => {
  loquat?.stop();
  pydantic?.stop();
});

async function expectAdmitted(page) {
  await expect(page).toHaveURL(`${loquat.origin}/`);
  await expect(page.locator('body > header')).toContainText(`Agent at ${new URL(pydantic.url).host}`);
  const run = { method: 'POST', body: JSON.stringify({ threadId: 't', runId: 'r', messages: [{ id: 'm', role: 'user', content: 'Hi' }] }) };
  expect(await page.evaluate(async (init) => (await fetch('agent', init)).text(), run)).toContain('RUN_FINISHED');
  expect(await page.evaluate(() => document.cookie)).toBe('');
}

test('the printed URL admits a browser, and the token leaves the address bar', async ({ page }) => {
  await page.goto(loquat.origin);
  await expect(page.locator('body')).toContainText('This server needs its token.');
  await page.goto(loquat.url);
  await expectAdmitted(page);
});

test('so does a link to it on another site', async ({ page }) => {
  await page.goto(`${loquat.origin.replace('127.0.0.1', 'localhost')}/healthz`);
  await page.evaluate((url) => void setTimeout(() => location.assign(url)), loquat.url);
  await expectAdmitted(page);
});
