import { answer } from './support/formats.js';
import { samplesOf } from './support/manual.js';
import { Chat, expect, test } from './support/test.js';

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
  async Theming(chat) {
    await chat.exchange('Hello', '[Hi](/hi)');
    await expect(chat.answers.getByRole('link')).toHaveCSS('color', 'rgb(0, 128, 128)');
    await expect(chat.bubbles).toHaveCSS('border-radius', '4px');
  },
};

const elementSamples = [
  ...Object.entries(samplesOf('elements.md')).map(([heading, sample]) => [`docs/elements.md: "${heading}"`, sample, elementChecks[heading]]),
  ['README.md: the two lines', samplesOf('../README.md').Loquat, answers],
];
for (const [name, { html, js = '', css = '' }, check] of elementSamples) {
  test(`${name} works`, async ({ page, site, open, agent }) => {
    site.files.set('/sample.js', js);
    const body = html?.replace('/loquat/', '/web/') ?? `${CHAT}<loquat-markdown></loquat-markdown><script type="module" src="/sample.js"></script>`;
    await open(body, html ? { loquat: '', ready: false } : { style: css });
    await check(new Chat(page.locator('loquat-chat'), agent));
  });
}
