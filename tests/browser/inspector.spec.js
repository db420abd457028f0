import { readFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import { startLoquat } from '../agents/start.js';
import { Chat, expect, part, test } from './support/test.js';

let chat;
let inspector;
const press = (name) => inspector.getByRole('button', { name }).click();

test.beforeEach(async ({ page, open, agent }) => {
  await open('<loquat-chat id="chat" endpoint="/agent"></loquat-chat><loquat-inspector for="chat"></loquat-inspector>', { style: ' loquat-chat { height: 50% }' });
  [chat, inspector] = [new Chat(page.locator('loquat-chat'), agent), page.locator('loquat-inspector')];
  await expect(inspector.getByRole('button', { name: 'Save this stream' })).toBeDisabled();
});

test('lists raw events with their time, the diagnostics and the state', async ({ page }) => {
  const run = (await chat.ask()).say('One ').say('<b>two</b>').emit('STATE_SNAPSHOT', { snapshot: { seats: 2 } });
  run.emit('STATE_DELTA', { delta: [{ op: 'remove', path: '/bags' }] }).finish();
  const events = part(inspector, 'inspector-event');
  await expect(events).toHaveCount(8);
  await expect(events.first()).toHaveText(/^\d+ msRUN_STARTED/);
  expect((await new AxeBuilder({ page }).include('loquat-inspector').analyze()).violations).toEqual([]);

  await inspector.getByRole('searchbox').fill('TWO');
  await events.click();
  await expect(events.locator('pre')).toContainText('"delta": "<b>two</b>"');
  await press('Diagnostics');
  await expect(part(inspector, 'inspector-fault')).toHaveText([/^patch-skipped/]);
  await press('State');
  await expect(inspector.getByRole('region', { name: 'State' })).toHaveText('{ "seats": 2 }');
});

test('a long run lists its newest events, and is saved whole as a file that --replay plays', async ({ page }, { outputDir }) => {
  await chat.exchange('One', 'First');
  const run = await chat.ask();
  for (let count = 0; count < 700; count++) run.say('é ');
  run.finish();
  await expect(inspector.getByRole('button', { name: 'Events' })).toHaveText('Events709');
  await expect(part(inspector, 'inspector-event')).toHaveCount(500);
  const downloading = page.waitForEvent('download');
  await press('Save this stream');
  const file = `${outputDir}/stream.sse`;
  await (await downloading).saveAs(file);
  expect(readFileSync(file, 'utf8').match(/^data: /gm)).toHaveLength(709);

  const loquat = await startLoquat(['--replay', file, '--data', `${outputDir}/data`]);
  try {
    await page.goto(loquat.origin);
    await chat.submit('Again');
    await expect(chat.answers).toHaveText(['First']);
    await chat.submit('And again');
    await expect(chat.answers.last()).toHaveText('é '.repeat(700));
  } finally {
    loquat.stop();
  }
});
