import { Chat, expect, part, test } from './support/test.js';

for (const layout of ['popup', 'sidebar']) {
  test(`a ${layout} opens from its button, and keeps its run while closed`, async ({ page, openChat }) => {
    const chat = await openChat(`layout="${layout}" heading="Help"`);
    const toggles = await chat.record('loquat-toggle');
    const panel = chat.element.getByRole('dialog', { name: 'Help' });
    await chat.button('Open chat').press('Enter');
    await expect(chat.input).toBeFocused();
    const { x, width, height } = await panel.boundingBox();
    expect([x + width, height]).toEqual(layout === 'popup' ? [880, 660] : [900, 700]);
    const run = await chat.ask();
    await page.keyboard.press('Escape');
    await expect(panel).toBeHidden();
    await expect(chat.button('Open chat')).toBeFocused();
    run.say('Meanwhile').finish();
    await page.keyboard.press('Control+k');
    await expect(chat.answers).toHaveText('Meanwhile');
    await chat.configure({ open: false });
    expect(await toggles()).toEqual([true, false, true, false].map((open) => ({ open })));
  });
}

test('changing the layout keeps the conversation and the draft', async ({ chat }) => {
  const run = (await chat.ask()).say('Before');
  await chat.input.fill('Draft');
  await chat.configure({ layout: 'popup', open: true });
  await expect(chat.element.getByRole('dialog')).toBeVisible();
  run.say(' and after').finish();
  await expect(chat.answers).toHaveText('Before and after');
  await expect(chat.input).toHaveValue('Draft');
});

test('pieces inside a provider, or naming it, share one conversation', async ({ page, open, agent }) => {
  await open(
    `<loquat-rail for="desk"></loquat-rail>
    <loquat-provider id="desk" endpoint="/agent" placeholder="Write here">
      <loquat-transcript without="thinking cards"></loquat-transcript><loquat-thinking></loquat-thinking>
      <loquat-cards></loquat-cards><loquat-followups></loquat-followups><div><loquat-composer></loquat-composer></div>
    </loquat-provider>`,
    { style: 'loquat-transcript, loquat-rail { height: 150px }' },
  );
  const chat = new Chat(page.locator('main'), agent);
  await page.locator('#desk').evaluate((provider) => (provider.tools = { look: { verb: 'Looking' } }));
  await expect(chat.input).toHaveAttribute('placeholder', 'Write here');
  const run = (await chat.ask('Hello')).call('c', 'look');
  await expect(page.locator('loquat-thinking')).toContainText('Looking…');
  run.result('c', 'ok').say('Hi').extend('questions', { questions: [{ id: 'q', prompt: 'Tea?', options: [{ id: 'y', label: 'Yes' }] }] });
  run.extend('followups', { prompts: ['Why?'] }).finish();
  await page.locator('loquat-followups').getByRole('button').click();
  await expect(chat.input).toHaveValue('Why?');
  await expect(chat.input).toBeFocused();
  await expect(chat.messages).toHaveText(['Hello', 'Hi']);
  await expect(chat.threads).toHaveText('Hello');
  await page.locator('loquat-cards').getByRole('button', { name: 'Yes' }).click();
  const next = await agent.next();
  expect(next.history.at(-1)).toBe('user: Yes');

  await page.locator('loquat-transcript').evaluate((piece) => piece.remove());
  await expect(chat.stopButton).toBeVisible();
  await page.locator('#desk').evaluate((provider) => provider.remove());
  await expect.poll(() => next.hungUp).toBe(true);
});

test('elements show a headless store, which outlives them', async ({ page, open, agent }) => {
  await open('<loquat-chat></loquat-chat><loquat-transcript></loquat-transcript>', { style: 'main > * { height: 50% }' });
  await page.evaluate(async () => {
    window.store = await (await import('/web/core.js')).createStore({ endpoint: '/agent' });
    for (const element of document.querySelectorAll('main > *')) element.store = window.store;
  });
  const run = (await new Chat(page.locator('loquat-chat'), agent).ask()).say('Hi');
  await expect(part(page, 'markdown')).toHaveText(['Hi', 'Hi']);
  await page.locator('loquat-chat').evaluate((element) => element.remove());
  run.say(' there').finish();
  await expect(part(page, 'markdown')).toHaveText('Hi there');
});

test('a German page gets German, and a host replaces any string', async ({ page, open, agent }) => {
  await open('<div lang="de-AT"><loquat-chat endpoint="/agent"></loquat-chat></div>', { style: 'div { height: 100% }' });
  const chat = new Chat(page.locator('loquat-chat'), agent);
  await chat.element.getByRole('textbox', { name: 'Nachricht' }).fill('Hallo');
  await chat.button('Senden').click();
  const run = (await agent.next()).call('a', 'look');
  await expect(chat.thinking).toContainText('1 Schritt läuft…');
  await chat.element.evaluate((element) => (element.strings = { stepsRunning: (count) => `${count} kroki`, retry: 'Ponów' }));
  await expect(chat.thinking).toContainText('1 kroki');
  run.fail('Nie');
  await expect(chat.button('Ponów')).toBeVisible();
  await expect(chat.alert).toContainText('Fehler');
});

test('right to left, the layout is mirrored', async ({ openChat }) => {
  const chat = await openChat('dir="rtl" rail');
  await expect(chat.button('New chat')).toBeVisible();
  await chat.exchange('مرحبا', 'أهلا');
  const left = async (locator) => (await locator.boundingBox()).x;
  expect(await left(chat.bubbles)).toBeLessThan(await left(part(chat.element, 'avatar')));
  expect(await left(chat.sendButton)).toBeLessThan(await left(chat.input));
  expect(await left(chat.input)).toBeLessThan(await left(chat.threads));
});

test('equal settings move nothing, and other ones keep an open edit', async ({ chat }) => {
  const configure = (welcome) => chat.element.evaluate((element, text) => void Object.assign(element, { cards: { a() {} }, strings: { welcome: () => 'Hi', send: text } }), welcome);
  const editor = chat.element.getByRole('textbox', { name: 'Edit message' });
  await configure('Go');
  await chat.call('hydrate', [{ id: '1', role: 'user', content: 'Q' }]);
  await chat.button('Edit message').click();
  await editor.fill('Mine');
  await configure('Go');
  await expect(editor).toBeFocused();
  await configure('Los');
  await expect(chat.button('Los')).toBeVisible();
  await expect(editor).toHaveValue('Mine');
});

test('pieces follow an owner that comes late, and its later strings and store', async ({ page, open }) => {
  await open('<loquat-transcript for="desk"></loquat-transcript>');
  const provider = await page.evaluateHandle(() => document.body.appendChild(Object.assign(document.createElement('loquat-provider'), { id: 'desk' })));
  await provider.evaluate((element) => (element.strings = { welcome: 'Bonjour' }));
  await expect(part(page, 'welcome')).toHaveText('Bonjour');
  await provider.evaluate(async (element) => {
    element.store = await (await import('/web/core.js')).createStore({});
    element.hydrate([{ id: '1', role: 'user', content: 'Shared' }]);
  });
  await expect(part(page, 'bubble')).toHaveText('Shared');
});

test('in forced colours, what is told by a fill keeps an outline', async ({ page, chat }) => {
  await page.emulateMedia({ forcedColors: 'active' });
  await chat.exchange('Hello', 'Hi');
  await chat.button('Good answer').click();
  for (const shape of [chat.bubbles, chat.sendButton, chat.button('Good answer')]) await expect(shape).toHaveCSS('border-top-style', 'solid');
});
