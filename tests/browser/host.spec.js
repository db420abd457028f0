// What a host's script does with the element: its own transport, the store and hydrate.
import { history, paragraphs } from './support/content.js';
import { answer } from './support/formats.js';
import { Chat, expect, part, test } from './support/test.js';

/** Gives the chat a transport that says "Half" and waits. `confirm` and `deny` answer its cancelTurn. */
const useTransport = (chat, cancel) =>
  chat.element.evaluate((element, capabilities) => {
    element.transport = {
      capabilities,
      streamTurn(_, onFrame, signal) {
        onFrame({ type: 'token', delta: 'Half' });
        return new Promise((resolve) => (this.signal = signal).addEventListener('abort', resolve));
      },
      cancelTurn() {
        return new Promise((confirm, deny) => Object.assign(this, { confirm, deny }));
      },
    };
  }, cancel && { cancel });
const isAborted = (chat) => chat.element.evaluate((element) => element.transport.signal.aborted);

test('a transport has a Stop only if it declares one', async ({ chat }) => {
  for (const cancel of [undefined, 'none', 'disconnect']) {
    await chat.call('hydrate', []);
    await useTransport(chat, cancel);
    await chat.submit('Hello');
    await expect(chat.answers).toHaveText('Half');
    await expect(chat.stopButton).toHaveCount(Number(cancel === 'disconnect'));
    await chat.call('stop');
    expect(await isAborted(chat)).toBe(cancel === 'disconnect');
  }
  await expect(chat.ending).toHaveText('Stopped.');
  await expect(chat.alert).toHaveCount(0);
  expect(chat.agent.runs).toEqual([]);
});

test('with cancel: server, "Stopped" waits for the confirmation', async ({ chat }) => {
  await useTransport(chat, 'server');
  await chat.submit('Hello');
  for (const [reply, words] of [['deny', 'The agent could not be stopped.'], ['confirm', '']]) {
    await chat.stopButton.click();
    await expect(chat.status).toHaveText('Stopping…');
    await expect(chat.ending).toHaveCount(0);
    expect(await isAborted(chat)).toBe(false);
    await chat.element.evaluate((element, name) => element.transport[name](), reply);
    await expect(chat.status).toHaveText(words);
  }
  await expect(chat.ending).toHaveText('Stopped.');
  await expect(chat.answers).toHaveText('Half');
  expect(await isAborted(chat)).toBe(true);
});

test('a chat that is not in the page yet already has its settings', async ({ page, open, agent }) => {
  await open('');
  const element = await page.evaluateHandle(() => Object.assign(document.createElement('loquat-chat'), { endpoint: '/agent' }));
  await element.evaluate((chat) => chat.send('Hello'));
  await element.evaluate((chat) => document.querySelector('main').append(chat));
  const chat = new Chat(page.locator('loquat-chat'));
  await expect(chat.stopButton).toBeVisible();
  (await agent.next()).say('Hi').finish();
  await expect(chat.messages).toHaveText(['Hello', 'Hi']);
});

test('a chat that has left the page is collected', async ({ page, chat }) => {
  await chat.exchange('Hello', 'Hi');
  await page.evaluate(() => {
    const element = document.createElement('loquat-chat');
    document.body.append(element);
    element.hydrate([{ id: 'a', role: 'user', content: 'Hello' }]);
    element.remove();
    window.gone = new WeakRef(element);
  });
  await expect.poll(() => page.requestGC().then(() => page.evaluate('gone.deref() === undefined'))).toBe(true);
});

test('a store from core.js and an element share a page, and the element shows its own store', async ({ chat }) => {
  const headless = await chat.element.evaluate(async (element, frames) => {
    const [{ createStore }, { scriptedTransport }] = await Promise.all(['core', 'testing'].map((name) => import(`/web/${name}.js`)));
    const store = await createStore({ transport: scriptedTransport([frames]) });
    store.send('Headless');
    await new Promise((resolve) => store.subscribe(() => store.snapshot().running || resolve()));
    element.store.hydrate(store.snapshot());
    element.store.send('Next');
    return store.snapshot();
  }, answer('Hi'));
  const run = await chat.agent.next();
  expect(run.input.threadId).toBe(headless.threadId);
  run.say('More').finish();
  await expect(chat.messages).toHaveText(['Headless', 'Hi', 'Next', 'More']);
});

test('listeners may give commands, or throw, and the chat goes on', async ({ chat, problems }) => {
  await chat.element.evaluate((element) => {
    const off = element.store.subscribe(() => {
      off();
      throw new Error('From a listener');
    });
    element.addEventListener('loquat-custom', ({ detail }) => {
      element.hydrate([]);
      element.send(detail.value);
    });
  });
  (await chat.ask()).say('Old').emit('CUSTOM', { name: 'restart', value: 'Anew' }).say(' text');
  (await chat.agent.next()).say('New').finish();
  await expect(chat.messages).toHaveText(['Anew', 'New']);
  expect(problems.splice(0)).toEqual(['From a listener']);
});

test('removing the element releases the previews of its pending files', async ({ page, chat }) => {
  const url = await chat.element.evaluate(async (element) => {
    element.transport = { capabilities: { attachments: true }, uploadAttachment: () => ({ assetId: 'a' }) };
    await element.store.attach(new File(['x'], 'a.png', { type: 'image/png' }));
    return element.store.snapshot().pending[0].previewUrl;
  });
  const isLive = () => page.evaluate((address) => fetch(address).then(() => true, () => false), url);
  expect(await isLive()).toBe(true);
  await chat.element.evaluate((element) => element.remove());
  expect(await isLive()).toBe(false);
});

test('hydrate works in every state, and keeps the draft', async ({ page, chat }) => {
  const setHidden = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, hidden);
  const reach = (phase) => expect.poll(async () => (await chat.snapshot()).phase).toBe(phase);
  const states = {
    streaming: async (run) => (run.pour(() => 'word '), expect(chat.answers.last()).toContainText('word')),
    'with an open tool': async (run) => (run.call('c', 'tool'), part(chat.tools, 'fold-head').click()),
    stopped: () => chat.stopButton.click(),
    failed: async (run) => (run.say('Half').end(), reach('failed')),
    unavailable: async (run) => (run.refuse(503), reach('failed')),
    interrupted: async (run) => {
      run.emit('RUN_FINISHED', { threadId: 't', runId: 'r', outcome: { type: 'interrupt', interrupts: [{ id: 'i', reason: 'input' }] } });
      await reach('interrupted');
    },
    'scrolled away with a selection': async (run) => {
      run.say(paragraphs(200));
      await expect(chat.transcript).toContainText('n199n');
      await chat.scrollTo(0.3);
      await chat.transcript.evaluate((scroller) => getSelection().selectAllChildren(scroller.querySelector('p')));
    },
    hidden: async (run) => (run.call('c', 'tool'), await expect(chat.tools).toHaveCount(1), setHidden(true)),
  };
  for (const [name, enter] of Object.entries(states)) {
    await test.step(name, async () => {
      await chat.call('hydrate', history(40));
      const run = await chat.ask();
      await chat.input.fill('Draft');
      await enter(run);
      await chat.call('hydrate', history(2));
      await chat.transcript.evaluate((scroller) => scroller.querySelector('.fold-head')?.click());
      await setHidden(false);
      await expect(chat.messages).toHaveText(['Message n0n', 'Message n1n']);
      await expect(chat.status).toHaveText('');
      await expect(chat.jumpButton).toBeHidden();
      await expect(chat.input).toHaveValue('Draft');
      await chat.idle();
    });
  }
  const { history: sent, input } = await chat.ask();
  expect([sent, input.resume]).toEqual([['user: Message n0n', 'assistant: Message n1n', 'user: Hello'], undefined]);
});

test.describe('before the WebAssembly has arrived', () => {
  let arrive;
  test.beforeEach(({ page, site }) => {
    const release = site.hold(/\.wasm$/);
    arrive = () => (release(), page.evaluate(async () => (await import(`${location.origin}/web/loquat.js`)).ready));
  });

  test('text, caret and focus carry over to a composer in the same place', async ({ page, openChat }) => {
    const chat = await openChat('', { ready: false });
    await chat.input.pressSequentially('Helo');
    await page.keyboard.press('Shift+Enter');
    for (let presses = 0; presses < 2; presses++) await page.keyboard.press('ArrowLeft');
    const before = await part(chat.element, 'composer').boundingBox();
    await arrive();
    expect(await part(chat.element, 'composer').boundingBox()).toEqual(before);
    await page.keyboard.type('l');
    await expect(chat.input).toHaveValue('Hello\n');
    await expect(chat.sendButton).toBeEnabled();
    await expect(chat.bubbles).toHaveCount(0);
  });

  test('Enter sends once, and only what was typed before it', async ({ page, openChat }) => {
    const chat = await openChat('', { ready: false });
    await chat.input.focus();
    await page.keyboard.type('First\n\nSec');
    await expect(chat.element.getByText('First')).toBeVisible();
    await arrive();
    await expect(chat.element.getByText('First')).toHaveCount(1);
    await expect(chat.input).toHaveValue('Sec');
    await expect(chat.queued).toHaveCount(0);
    expect((await chat.agent.next()).history).toEqual(['user: First']);
  });

  test('a hidden chat stays hidden, and focus elsewhere stays there', async ({ page, open }) => {
    await open('<input><loquat-chat hidden></loquat-chat><loquat-chat></loquat-chat>', { ready: false });
    await expect(page.getByRole('textbox', { name: 'Message' })).toHaveCount(1);
    await page.getByRole('textbox', { name: 'Message' }).fill('Draft');
    await page.locator('input').focus();
    await arrive();
    await expect(page.locator('input')).toBeFocused();
  });
});
