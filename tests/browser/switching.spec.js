// What belongs to one thread stays with it, however the shown thread changes.
import { history } from './support/content.js';
import { expect, test } from './support/test.js';

/** A host with the threads A and B, whose histories and uploads come when the test says so. */
async function hosting(chat) {
  await chat.element.evaluate((element) => {
    Object.assign(window, { turns: [], uploads: [] });
    const histories = { A: [{ id: 'a', role: 'user', content: 'In A' }, { id: 'b', role: 'assistant', content: 'Answer A' }], B: [{ id: 'a', role: 'user', content: 'In B' }] };
    element.transport = {
      capabilities: { threads: true, history: true, attachments: true, branches: true },
      listThreads: async () => Object.keys(histories).map((id) => ({ id, title: `Thread ${id}` })),
      async loadHistory(id) {
        await window.gate?.promise;
        return histories[id] ?? Promise.reject(new Error('No such thread'));
      },
      uploadAttachment: () => new Promise((resolve) => window.uploads.push(() => resolve({ assetId: 'file' }))),
      async streamTurn({ text }, onFrame, _, { threadId }) {
        window.turns.push(`${threadId}: ${text}`);
        onFrame({ type: 'message', text: 'Reply' });
        onFrame({ type: 'done', turnId: '1' });
      },
    };
  });
  const { page } = chat;
  return {
    turns: () => page.evaluate(() => window.turns),
    hold: () => page.evaluate(() => void (window.gate = Promise.withResolvers())),
    release: () => page.evaluate(() => window.gate.resolve()),
    attach: () => chat.element.evaluate(({ store }) => void store.attach(new File(['x'], 'a.txt'))),
    async open(id) {
      await chat.button(`Thread ${id}`).click();
      await expect(chat.bubbles.first()).toHaveText(`In ${id}`);
    },
  };
}

test('what is sent or typed while a thread loads goes to that thread', async ({ page, openChat }) => {
  const chat = await openChat('rail');
  const host = await hosting(chat);
  await host.open('A');
  await host.hold();
  await chat.button('Thread B').click();
  await page.keyboard.type('For B\nAnd more');
  await expect(chat.queued).toHaveCount(1);
  await host.release();
  await expect.poll(host.turns).toEqual(['B: For B']);
  await expect(chat.input).toHaveValue('And more');
});

test('a thread that does not load is said not to, and its message goes back to the composer', async ({ chat, problems }) => {
  const host = await hosting(chat);
  await host.hold();
  await chat.configure({ thread: 'C' });
  await chat.submit('For C');
  await host.release();
  await expect(chat.alert).toContainText('No such thread');
  await expect(chat.input).toHaveValue('For C');
  expect([await host.turns(), problems.splice(0)]).toEqual([[], ['No such thread']]);
});

test('a transport that comes after the thread was named loads it', async ({ openChat }) => {
  const chat = await openChat('thread="A"');
  await expect.poll(() => chat.snapshot()).toMatchObject({ threadId: 'A', loading: false });
  await hosting(chat);
  await expect(chat.answers).toHaveText('Answer A');
});

test("a new chat keeps its draft and its file, and another thread's versions outlast it", async ({ openChat }) => {
  const chat = await openChat('rail');
  const host = await hosting(chat);
  await chat.input.fill('For the new chat');
  await host.attach();
  await host.open('A');
  await expect(chat.input).toHaveValue('');
  await expect(chat.files).toHaveCount(0);
  await chat.button('Regenerate').click();
  await expect(chat.versions).toHaveText('2 / 2');
  await chat.button('New chat').click();
  await expect(chat.input).toHaveValue('For the new chat');
  await expect(chat.files).toHaveText('a.txt');
  await host.open('A');
  await expect(chat.versions).toHaveText('2 / 2');
});

test('a message that waits for an upload goes from a thread that was left', async ({ page, openChat }) => {
  const chat = await openChat('rail');
  const host = await hosting(chat);
  await host.open('A');
  await host.attach();
  await chat.submit('Look');
  await host.open('B');
  await (await page.waitForFunction(() => window.uploads[0])).evaluate((finish) => finish());
  await expect.poll(host.turns).toEqual(['A: Look']);
});

test('opening the shown thread, or hydrating another, loses nothing', async ({ openChat }) => {
  const chat = await openChat('rail');
  const run = (await chat.ask('One')).say('Half');
  await chat.element.evaluate(({ store }) => store.openThread(store.snapshot().threadId));
  run.say(' and half').finish();
  await chat.idle();
  await chat.call('hydrate', { threadId: 'other', messages: history(2) });
  await chat.button('One').click();
  await expect(chat.answers).toHaveText('Half and half');
});

test('a stored chat that is removed and added again sends nothing by itself', async ({ openChat, agent }) => {
  const chat = await openChat('persist="k"');
  (await chat.ask('Go')).say('Half');
  await expect(chat.answers).toHaveText('Half');
  await chat.submit('Queued');
  await chat.element.evaluate(async (element) => {
    const { parentNode } = element;
    element.remove();
    await new Promise(requestAnimationFrame);
    parentNode.append(element);
    await element.store.listThreads();
  });
  await expect(chat.answers).toHaveText('Half');
  await expect(chat.queued).toHaveCount(1);
  await expect(chat.input).toHaveValue('');
  expect(agent.runs).toHaveLength(1);
});

test('a refused edit is a draft after a reload, beside the version that it was to replace', async ({ page, openChat, agent }) => {
  const chat = await openChat('persist="k"');
  await chat.exchange('One', 'Answer');
  await chat.element.evaluate(({ store }) => store.edit(0, 'Changed'));
  (await agent.next()).refuse(401);
  await expect(chat.alert).toBeVisible();
  await page.reload();
  await expect(chat.messages).toHaveText(['One', 'Answer']);
  await expect(chat.input).toHaveValue('Changed');
});

test('a draft is stored apart from its thread, and is deleted with it', async ({ page, openChat }) => {
  const chat = await openChat('persist="k" rail');
  const { input } = await chat.exchange('One', 'Answer');
  const record = () => page.evaluate((id) => localStorage[`loquat:k:${id}`], input.threadId);
  const before = await record();
  await chat.input.fill('A draft');
  await page.reload();
  await expect(chat.input).toHaveValue('A draft');
  expect(await record()).toBe(before);
  await chat.element.evaluate(({ store }, id) => store.deleteThread(id), input.threadId);
  await page.reload();
  expect(await page.evaluate(() => Object.keys(localStorage))).toEqual(['loquat:k:']);
});

test('leaving a rename by the shortcut ends it', async ({ page, openChat }) => {
  const chat = await openChat('rail');
  await chat.exchange('One', 'Answer');
  await chat.button('Rename One').press('Enter');
  await page.keyboard.type('Named');
  await page.keyboard.press('Control+k');
  await expect(chat.threads).toHaveText('Named');
});
