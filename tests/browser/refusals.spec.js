// Refusals and silence, on a clock that the test moves.
import { FORMATS } from './support/formats.js';
import { expect, setAttribute, test } from './support/test.js';

const NOON = new Date('2030-01-01T12:00:00Z');

// Counts what the worker has passed on, so that a test knows when bytes with no event have been heard.
const countBatches = `batches = 0;
  Worker = class extends Worker {
    constructor(...values) {
      super(...values);
      this.addEventListener('message', () => batches++);
    }
  }`;

test.beforeEach(async ({ page }) => {
  await page.clock.install({ time: NOON - 60_000 });
  await page.clock.pauseAt(NOON);
});

test('a refused message goes back into the composer, and is sent once however it is sent', async ({ chat }) => {
  (await chat.ask('Helo')).refuse(409, { title: 'Conflict', detail: 'A turn is running.' });
  await expect(chat.alert).toHaveText(/still busy.*A turn is running\./);
  await expect(chat.input).toHaveValue('Helo');
  await expect(chat.bubbles).toHaveText(['Helo']);
  for (const [send, text] of [[() => chat.input.press('Enter'), 'Helo'], [() => chat.submit('Hello'), 'Hello'], [() => chat.retryButton.click(), 'Hello']]) {
    await send();
    const run = await chat.agent.next();
    expect(run.history).toEqual([`user: ${text}`]);
    await expect(chat.input).toHaveValue('');
    run.refuse(409);
    await expect(chat.input).toHaveValue(text);
    await expect(chat.bubbles).toHaveText([text]);
  }
});

test('it is still the same message after the chat has been out of the page', async ({ chat }) => {
  (await chat.ask()).refuse(500);
  await expect(chat.input).toHaveValue('Hello');
  const element = await chat.element.elementHandle();
  await element.evaluate((host) => host.remove());
  await element.evaluate((host) => document.querySelector('main').append(host));
  await chat.input.press('Enter');
  expect((await chat.agent.next()).history).toEqual(['user: Hello']);
});

test('no failure loses the message, or what has been typed since', async ({ chat }) => {
  const failures = [
    ...[400, 401, 409, 429, 503].map((status) => (run) => run.refuse(status)),
    (run) => run.refuse(401, { requiresLogin: true }),
    (run) => run.respond(200, 'text/html', '<title>My app</title>'),
    (run) => run.raw('').end(),
    (run) => run.fail('Broken'),
  ];
  await chat.submit('Hello');
  await chat.input.fill('Draft');
  for (const fail of failures) {
    fail(await chat.agent.next());
    await expect(chat.alert).toBeVisible();
    await expect(chat.bubbles).toHaveText(['Hello']);
    await expect(chat.input).toHaveValue('Draft');
    await chat.retryButton.click();
  }
});

test('503 holds new messages until a retry gets through', async ({ page, chat }) => {
  const run = await chat.ask('First');
  await chat.input.fill('Second');
  run.refuse(503);
  await expect(chat.alert).toContainText('unavailable');
  await chat.input.press('Enter');
  await page.clock.runFor(600_000);
  await expect(chat.queued).toHaveText([/Second/]);
  expect(await chat.snapshot()).toMatchObject({ unavailable: true, running: false });
  await chat.retryButton.click();
  (await chat.agent.next()).say('Back').finish();
  expect((await chat.agent.next()).history).toEqual(['user: First', 'assistant: Back', 'user: Second']);
  expect((await chat.snapshot()).unavailable).toBe(false);
});

test('401 offers to sign in only with requiresLogin', async ({ page, site, chat }) => {
  site.files.set('/login', '<title>Login</title>');
  (await chat.ask()).refuse(401, { error: 'Bad key' });
  await expect(chat.alert).toContainText('HTTP 401');
  await expect(chat.loginButton).toHaveCount(0);
  await chat.retryButton.click();
  (await chat.agent.next()).refuse(401, { error: 'Your free messages are used up.', requiresLogin: true });
  await expect(chat.alert).toHaveText(/Sign in to continue.*used up/);

  await setAttribute(chat.element, 'login-url', '/login');
  await page.evaluate(() => addEventListener('loquat-login', (event) => ((document.title = 'Asked'), event.preventDefault()), { once: true }));
  await chat.loginButton.click();
  await expect(page).toHaveTitle('Asked');
  await expect(chat.input).toHaveValue('Hello');
  expect(site.requests).not.toContain('/login');
  await chat.loginButton.click();
  await expect(page).toHaveTitle('Login');
});

for (const retryAfter of ['30', new Date(Number(NOON) + 30_000).toUTCString()]) {
  test(`429 with Retry-After: ${retryAfter} sends nothing until then`, async ({ page, chat }) => {
    (await chat.ask()).refuse(429, {}, { 'retry-after': retryAfter });
    await expect(chat.alert).toHaveText(/Too many messages.*in 30 s/);
    await page.clock.runFor(29_999);
    await expect(chat.retryButton).toBeDisabled();
    await page.clock.runFor(1);
    await expect(chat.retryButton).toBeEnabled();
    expect((await chat.snapshot()).running).toBe(false);

    await chat.retryButton.click();
    (await chat.agent.next()).refuse(429, {}, { 'retry-after': '600' });
    await expect(chat.alert).toContainText('in 10 min');
    await chat.submit('Changed');
    await page.clock.runFor(599_999);
    expect((await chat.snapshot()).running).toBe(false);
    await page.clock.runFor(1);
    expect((await chat.agent.next()).history).toEqual(['user: Changed']);
  });
}

for (const [protocol, limit, fails, attribute = ''] of [
  ['ag-ui', 90_000, false],
  ['ai-sdk', 90_000, false],
  ['agentkit', 90_000, true],
  ['agentic-sse', 60_000, true],
  ['agentkit', 5_000, true, 'silence-timeout="5000"'],
]) {
  test(`${protocol}: ${limit} ms with no byte ${fails ? 'hangs up' : 'is only said'}`, async ({ page, openChat }) => {
    const chat = await openChat(`protocol="${protocol}" ${attribute}`, { script: countBatches });
    const run = (await chat.ask()).frames(protocol, FORMATS[protocol].start);
    await expect(chat.answers).toHaveText('Draft');
    for (const bytes of [': ping\n\n', ':', '\n']) {
      await page.clock.runFor(limit - 1);
      const batches = await page.evaluate('batches');
      run.raw(bytes);
      await expect.poll(() => page.evaluate('batches')).toBeGreaterThan(batches);
    }
    await page.clock.runFor(limit - 1);
    expect((await chat.snapshot()).phase).toBe('running');
    await page.clock.runFor(1);
    if (fails) {
      await expect(chat.alert).toContainText('stopped responding');
      await expect(chat.retryButton).toBeEnabled();
      await expect(chat.answers).toHaveText('Draft');
      await expect.poll(() => run.hungUp).toBe(true);
    } else {
      await expect(chat.status).toContainText('Still waiting');
      run.raw(': ping\n\n');
      await expect(chat.status).not.toContainText('Still waiting');
      run.frames(protocol, FORMATS[protocol].end).end();
      await expect(chat.answers).toHaveText('It is sunny.');
    }
  });
}

test('silence-timeout="0" waits for ever', async ({ page, openChat }) => {
  const chat = await openChat('protocol="agentkit" silence-timeout="0"');
  await chat.ask();
  await page.clock.runFor(86_400_000);
  expect((await chat.snapshot()).phase).toBe('running');
});
