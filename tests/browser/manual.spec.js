import { startLoquat } from '../agents/start.js';
import { answer } from './support/formats.js';
import { samplesOf } from './support/manual.js';
import { Chat, expect, part, test } from './support/test.js';
import { interrupt } from './support/tools.js';

const checks = {
  async 'An endpoint'(chat) {
    const run = await chat.ask('Hello');
    expect([run.input, run.headers.authorization]).toEqual([{ question: 'Hello', chatId: expect.any(String) }, 'Bearer abc']);
    run.frames('agentkit', [{ type: 'navigate', to: '#orders' }, ...answer('Hi')]).end();
    await expect(chat.answers).toHaveText('Hi');
    await expect(chat.page).toHaveURL(/#orders$/);
  },
  async 'Your own transport'(chat) {
    (await chat.ask('Hello')).refuse(409);
    await expect(chat.alert).toContainText('busy');
    await chat.retryButton.click();
    (await chat.agent.next()).respond(200, 'application/json', '{"answer":"Hi"}');
    await expect(chat.answers).toHaveText('Hi');
    const run = await chat.ask('More');
    await chat.stopButton.click();
    await expect.poll(() => run.hungUp).toBe(true);
    await expect(chat.alert).toHaveCount(0);
  },
  async 'A scripted transport'(chat) {
    await chat.submit('Hello');
    await expect(chat.answers).toHaveText('Hello there.');
    await chat.submit('More');
    await expect(chat.alert).toContainText('busy');
  },
};

for (const [heading, { html = '<loquat-chat></loquat-chat>', js }] of Object.entries(samplesOf('transports.md'))) {
  test(`docs/transports.md: "${heading}" works`, async ({ page, site, open, agent }) => {
    site.files.set('/token', 'abc').set('/sample.js', js.replace(/'loquat\/(\w+)'/, "'/web/$1.js'"));
    await open(`${html}<script type="module" src="/sample.js"></script>`);
    await checks[heading](new Chat(page.locator('loquat-chat'), agent));
  });
}

const CHAT = '<loquat-chat endpoint="/agent"></loquat-chat>';

async function answers(chat) {
  await chat.exchange('Hello', 'Hi');
  await expect(chat.answers).toHaveText('Hi');
}

const elementChecks = {
  Loquat: answers,
  'The elements': answers,
  async '`<loquat-markdown>`'({ page }) {
    await expect(page.locator('loquat-markdown p')).toHaveText('Ripe in spring.');
  },
  async 'Your own fenced blocks'(chat) {
    await chat.exchange('Rate it', '```rating\n4\n```');
    await expect(chat.page.locator('meter')).toHaveJSProperty('value', 4);
  },
  async Links(chat) {
    await chat.exchange('Where?', '[Orders](/orders?page=2)');
    await chat.answers.getByRole('link').click();
    await expect(chat.page).toHaveURL(/\/orders\?page=2$/);
    await expect(chat.answers).toBeVisible();
  },
  async Layouts(chat) {
    await chat.button('Open chat').click();
    await answers(chat);
  },
  async Pieces({ page, agent }) {
    const chat = new Chat(page.locator('main'), agent);
    (await chat.ask()).say('Hi').endMessage().call('c', 'look');
    await expect(chat.answers).toHaveText('Hi');
    await expect(part(page.locator('aside'), 'tool')).toContainText('look');
  },
  async Steps(chat) {
    (await chat.ask()).call('a', 'find_orders').call('b', 'other');
    await expect(chat.tools).toContainText(['Finding orders…', 'Working…']);
  },
  async 'Your own cards'(chat) {
    (await chat.ask()).emit('CUSTOM', { name: 'refund', value: { id: 7, paid: 30 } }).finish();
    await chat.button('Accept').click();
    await expect(part(chat.element, 'proposal')).toContainText('Accepted');
  },
  async 'Actions and versions'(chat) {
    await answers(chat);
    await expect(chat.button('Regenerate')).toHaveCount(0);
    await chat.button('Good answer').click();
    expect((await chat.agent.next()).input).toMatchObject({ rating: 'up' });
  },
  async Files(chat) {
    await chat.element.locator('[type=file]').setInputFiles({ name: 'a.pdf', mimeType: 'application/pdf', buffer: Buffer.from('x') });
    expect((await chat.ask()).input.messages[0].content).toMatchObject([{ type: 'text' }, { type: 'document' }]);
  },
  async 'Commands and mentions'(chat) {
    await answers(chat);
    await chat.input.fill('@b');
    await chat.element.getByRole('option', { name: '@billing' }).click();
    await chat.submit('/new');
    await expect(chat.messages).toHaveCount(0);
  },
  async 'Context chips'(chat) {
    await chat.button('Add context').click();
    await chat.button('Remove Host').click();
    await expect(part(chat.element, 'context-chip')).toHaveCount(0);
  },
  async Threads(chat) {
    await answers(chat);
    await chat.page.reload();
    await expect(chat.threads).toHaveText('Hello');
  },
  async 'Asking before a delete'(chat) {
    await answers(chat);
    await chat.configure({ rail: true });
    chat.page.once('dialog', (dialog) => dialog.accept());
    await chat.button('Delete Hello').press('Enter');
    await expect(chat.messages).toHaveCount(0);
  },
  async 'The studio preset'(chat) {
    await answers(chat);
    await expect(chat.answers).toHaveCSS('font-size', '13px');
    await expect(chat.element).toHaveCSS('color-scheme', 'dark');
    await chat.element.evaluate((element) => (element.parentElement.dataset.loquatTheme = 'light'));
    await expect(chat.element).toHaveCSS('background-color', 'rgb(251, 252, 253)');
  },
  async 'Inline renderers'(chat) {
    await chat.exchange('Who?', 'Ask @ada, not `@bob`.');
    await expect(chat.page.locator('loquat-chat > span mark')).toHaveText(['ada']);
  },
  async 'Task links'(chat) {
    await chat.exchange('What?', 'AGT-12 blocks AGT-13.');
    await expect(chat.answers.getByRole('link')).toHaveAttribute('href', '/tasks/AGT-12');
  },
  async 'Your own lightbox'(chat) {
    await chat.configure({ allowUrls: '/' });
    await chat.exchange('Show', '![Plan](/plan.svg)');
    const opened = chat.page.waitForEvent('popup');
    await chat.answers.getByRole('img').click();
    await expect(await opened).toHaveURL(/plan\.svg$/);
    await expect(chat.page.getByRole('dialog')).toHaveCount(0);
  },
  async 'Tooltips and pictures on your page'({ page }) {
    await page.getByRole('button', { name: 'Deploy' }).hover();
    await expect(page.getByRole('tooltip')).toHaveText('Last run at 14:02');
    await page.getByRole('button', { name: 'Floor plan' }).click();
    await expect(page.getByRole('dialog').getByRole('img')).toHaveAttribute('src', /plan-large\.svg$/);
  },
  async 'Stick to bottom'({ page }) {
    const log = page.locator('#log');
    await log.evaluate((element) => element.append('line\n'.repeat(200)));
    await expect.poll(() => log.evaluate((element) => element.scrollTop)).toBeGreaterThan(1000);
    await log.evaluate((element) => element.scrollBy(0, -400));
    await page.getByRole('button', { name: 'Latest' }).click();
    await expect(page.getByRole('button', { name: 'Latest' })).toBeHidden();
  },
  async 'Tools that run on the page'(chat) {
    (await chat.ask()).call('c', 'select_flight', { id: 'LQ214' }).finish();
    expect((await chat.agent.next()).history.at(-1)).toBe('tool: {"selected":"LQ214"}');
    await expect(chat.page).toHaveURL(/#LQ214$/);
  },
  async Approvals(chat) {
    interrupt(await chat.ask(), { id: 'i', reason: 'time_zone' });
    expect((await chat.agent.next()).input.resume).toEqual([{ interruptId: 'i', status: 'resolved', payload: expect.any(String) }]);
  },
  async 'Context and shared state'(chat) {
    const run = await chat.ask();
    expect(run.input).toMatchObject({ context: [{ value: '/' }], forwardedProps: { tenant: 'acme' }, state: { basket: [] } });
    run.emit('STATE_DELTA', { delta: [{ op: 'add', path: '/basket/-', value: 1 }] }).finish();
    await expect(chat.page).toHaveTitle('1 in the basket');
  },
  async 'The inspector'(chat) {
    await expect(part(chat.page, 'inspector')).toBeVisible();
    await answers(chat);
    await expect(part(chat.page, 'inspector-event').last()).toContainText('RUN_FINISHED');
  },
  Words: (chat) => expect(chat.transcript).toHaveText('Comment puis-je aider ?'),
  async 'Tokens and parts'(chat) {
    await chat.exchange('Hello', '[Hi](/hi)');
    await expect(chat.answers.getByRole('link')).toHaveCSS('color', 'rgb(0, 128, 128)');
    await expect(chat.bubbles).toHaveCSS('border-radius', '4px');
  },
};

for (const page of ['../README.md', 'elements.md', 'conversation.md', 'composer.md', 'threads.md', 'theming.md', 'tools.md', 'references.md', 'overlays.md']) {
  for (const [heading, { html, js = '', css = '' }] of Object.entries(samplesOf(page))) {
    // The others are run beside the tests of their feature, as tests/node/samples.spec.js makes sure.
    if (!(html || js || css) || !elementChecks[heading]) continue;
    test(`docs/${page}: "${heading}" works`, async ({ page: tab, site, open, agent }) => {
      site.files.set('/sample.js', js.replace(/'loquat\/(\w+)'/, "'/web/$1.js'").replace("from 'loquat'", "from '/web/loquat.js'"));
      const body = html?.replace('/loquat/', '/web/') ?? `${CHAT}<loquat-markdown></loquat-markdown>`;
      const loadsItself = body.includes('<script');
      await open(`${body}<script type="module" src="/sample.js"></script>`, loadsItself ? { loquat: '', ready: false } : { style: css });
      await elementChecks[heading](new Chat(tab.locator('loquat-chat'), agent));
    });
  }
}

test('docs/server.md: "In another page" works', async ({ page, site, open }) => {
  const loquat = await startLoquat(['--allow-origin', site.origin]);
  try {
    site.policy = '';
    await open(samplesOf('server.md')['In another page'].html.replaceAll('http://127.0.0.1:4747', loquat.origin), { loquat: '', ready: false });
    const chat = new Chat(page.locator('loquat-chat'));
    await chat.submit('Show some code');
    await expect(chat.answers.locator('pre').first()).toBeVisible();
  } finally {
    loquat.stop();
  }
});
