// Tools and approvals on a server: across reloads, restarts and tabs, each happens once.
import { existsSync, readFileSync } from 'node:fs';
import { expect, part, test } from './support/backend.js';
import { TOOLS, askApproval, names, results } from './support/tools.js';

const card = (chat) => part(chat.element, 'ask');
const withTools = (openServed) => openServed('thread="t"', { script: TOOLS });

test('26: an approval survives a restart and a reload, and two tabs approve it once', async ({ page, chat, openTab, backend, agent }) => {
  askApproval(await chat.ask());
  await expect(card(chat)).toBeVisible();
  await backend.restart();
  await page.reload();
  const other = await openTab();
  await expect(card(other)).toBeVisible();

  let release;
  let posts = 0;
  backend.intercept = (request) => request.endsWith('/runs') && posts++ === 0 && new Promise((resolve) => (release = resolve));
  await other.button('Approve').click();
  await expect.poll(() => posts).toBe(1);
  await chat.button('Approve').dblclick();
  const run = await agent.next();
  expect(run.input.resume).toEqual([{ interruptId: 'i1', status: 'resolved', payload: { approved: true } }]);
  run.result('c1', 'Booked').say('You are booked.').finish();
  await chat.idle();
  release();
  for (const tab of [chat, other]) {
    await expect(tab.answers).toHaveText(['You are booked.']);
    await expect(tab.status).toBeEmpty();
  }
  expect(agent.runs).toHaveLength(2);
});

test('28: after a reload, a message instead of an answer declines in the same run', async ({ page, chat }) => {
  askApproval(await chat.ask());
  await expect(card(chat)).toBeVisible();
  await page.reload();
  await expect(card(chat)).toBeVisible();
  const run = await chat.ask('Take the train');
  expect([run.input.resume, run.history.at(-1)]).toEqual([[{ interruptId: 'i1', status: 'cancelled' }], 'user: Take the train']);
});

test('a tool runs once, in the tab that asked, with another following', async ({ page, openServed, openTab, agent }) => {
  const chat = await withTools(openServed);
  const run = (await chat.ask()).call('c', 'wait').say('Looking.');
  const other = await openTab();
  await expect(other.answers).toHaveText(['Looking.']);
  run.finish();
  await expect(card(other)).toBeVisible();
  await other.button('Run').click();
  await page.evaluate(() => window.release('found'));
  const second = await agent.next();
  expect(second.history).toEqual(['user: Hello', 'assistant: ', 'tool: found', 'assistant: Looking.']);
  second.say('Found.').finish();
  for (const tab of [chat, other]) await expect(tab.answers).toHaveText(['Looking.', 'Found.']);
  await expect(other.status).toBeEmpty();
  expect([await names(page), agent.runs.length]).toEqual([['wait'], 2]);
});

test('a tab stops when another cancels its calls', async ({ page, openServed, openTab, agent }) => {
  const chat = await withTools(openServed);
  (await chat.ask()).call('a', 'wait').call('b', 'find', { city: 'Graz' }).finish();
  await expect.poll(() => names(page)).toEqual(['wait']);
  await (await openTab()).button('Cancel').click();
  (await agent.next()).say('Cancelled.').finish();
  await page.evaluate(() => window.release());
  await expect(chat.answers).toHaveText(['Cancelled.']);
  expect([await names(page), agent.runs.length]).toEqual([['wait'], 2]);
});

test('calls that were stopped are not offered after a reload', async ({ page, openServed }) => {
  const chat = await withTools(openServed);
  (await chat.ask()).call('a', 'wait').finish();
  await expect.poll(() => names(page)).toEqual(['wait']);
  const stored = page.waitForResponse((response) => response.request().postData()?.includes('cancelled'));
  await chat.stopButton.click();
  await stored;
  await page.reload();
  await expect.poll(async () => (await chat.snapshot()).messages.at(-1)?.error).toContain('cancelled');
  await expect(card(chat)).toHaveCount(0);
});

test('a Stop that the end of the run overtakes still runs no tool', async ({ page, openServed, backend, agent }) => {
  const chat = await withTools(openServed);
  const run = (await chat.ask()).call('a', 'find', { city: 'Graz' });
  await expect(chat.tools).toHaveCount(1);
  backend.hold(/cancel/);
  await chat.stopButton.click();
  run.finish();
  await chat.idle();
  expect([await names(page), agent.runs.length]).toEqual([[], 1]);
});

test('a run that ends before it is followed still gets its tools run', async ({ openServed, backend, agent }) => {
  const chat = await withTools(openServed);
  (await chat.ask()).emit('STATE_SNAPSHOT', { snapshot: { step: 1 } }).say('First').finish();
  await expect(chat.answers).toHaveText(['First']);
  await chat.idle();
  const release = backend.hold(/\/messages/);
  await chat.button('Regenerate').click();
  (await agent.next()).call('c', 'find', { city: 'Graz' }).finish();
  await expect.poll(async () => (await backend.call('GET', '/threads/t')).running).toBe(false);
  release();
  expect(results(await agent.next())).toHaveLength(1);
});

test('a page that was reloaded during the run still runs its call', async ({ page, openServed, agent }) => {
  const chat = await withTools(openServed);
  const run = (await chat.ask()).say('Looking.');
  await page.reload();
  await expect(chat.answers).toHaveText(['Looking.']);
  run.call('c', 'find', { city: 'Graz' }).finish();
  const second = await agent.next();
  expect([results(second), second.input.tools.length]).toEqual([[['c', '{"flights":["Graz"]}', undefined]], 3]);
});

test.describe('27: a reload with one call finished and one unanswered', () => {
  let chat;
  test.beforeEach(async ({ page, openServed }) => {
    chat = await withTools(openServed);
    (await chat.ask()).call('a', 'find', { city: 'Graz' }).call('b', 'wait').finish();
    await expect.poll(() => names(page)).toEqual(['find', 'wait']);
    await page.reload();
    await expect(part(chat.element, 'ask-call')).toHaveText(['wait']);
  });
  const found = ['a', '{"flights":["Graz"]}', undefined];
  const cancelled = ['b', expect.stringContaining('cancelled'), expect.any(String)];

  test('runs only the second again, once the old claim has lapsed', async ({ page, agent }) => {
    await chat.button('Run').click();
    await expect.poll(() => names(page), { timeout: 20_000 }).toEqual(['find', 'wait', 'wait']);
    await page.evaluate(() => window.release('done'));
    expect(results(await agent.next())).toEqual([found, ['b', 'done', undefined]]);
  });

  test('can cancel the second', async ({ page, agent }) => {
    await chat.button('Cancel').click();
    const run = await agent.next();
    expect(results(run)).toEqual([found, cancelled]);
    run.say('Fine.').finish();
    await chat.idle();
    await page.reload();
    await expect(chat.answers).toHaveText(['Fine.']);
    await expect(card(chat)).toHaveCount(0);
  });

  test("keeps the first's result for a message from any client", async ({ backend, agent }) => {
    await backend.call('POST', '/threads/t/runs', { messages: [{ id: 'u', role: 'user', content: 'Go on' }] });
    expect(results(await agent.next())).toEqual([found, cancelled]);
  });
});

test('state that the host wrote outlasts a page from the server, and goes with the next run', async ({ page, chat, backend }) => {
  const run = await chat.ask();
  const release = backend.hold(/\/messages/);
  run.emit('STATE_SNAPSHOT', { snapshot: { step: 1 } }).finish();
  await expect.poll(async () => (await chat.snapshot()).state).toEqual({ step: 1 });
  await chat.idle();
  await chat.element.evaluate((element) => element.store.setState({ step: 2 }));
  const synced = page.waitForResponse(/\/messages/);
  release();
  await (await synced).finished();
  expect((await chat.exchange('Two', 'Second')).input.state).toEqual({ step: 2 });
  await chat.element.evaluate((element) => element.store.setState({}));
  const { state, forwardedProps } = (await chat.ask()).input;
  expect([state, forwardedProps]).toEqual([{}, {}]);
});

test.describe('in front of an AI SDK agent', () => {
  test.use({ flags: '--protocol ai-sdk' });
  const recorded = (name) => readFileSync(`../shared/corpus/aisdk/${name}`, 'utf8');

  for (const [verdict, name] of [['Approve', 'approved'], ['Decline', 'denied']]) {
    test(`after a restart, the agent gets the request that the SDK sends when ${name}`, async ({ page, chat, backend, agent }) => {
      test.skip(!existsSync('../shared/corpus/aisdk'), 'The recordings are not beside this checkout.');
      const expected = JSON.parse(recorded(`approval-2-${name}.request.json`));
      (await chat.ask(expected.messages[0].parts[0].text)).raw(recorded('approval-1.sse')).end();
      await expect(card(chat)).toBeVisible();
      await backend.restart();
      await page.reload();
      await chat.button(verdict).click();
      const run = await agent.next();
      expected.messages[0].id = run.input.messages[0].id;
      expect(run.input).toEqual({ ...expected, id: expect.any(String) });
      run.raw(recorded(`approval-2-${name}.sse`)).end();
      await expect(chat.answers).toHaveCount(1);
      await expect(chat.status).toBeEmpty();
    });
  }
});
