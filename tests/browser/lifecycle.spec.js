import { MARK, mark, paragraphs } from './support/content.js';
import { Chat, expect, part, test } from './support/test.js';

test('properties and calls from before the WebAssembly is ready are kept, in order', async ({ page, site, open, agent }) => {
  const release = site.hold(/\.wasm$/);
  await open('<loquat-markdown streaming></loquat-markdown><loquat-chat></loquat-chat>', { ready: false });
  await page.evaluate(() => {
    const [markdown, chat] = document.querySelector('main').children;
    markdown.text = 'One';
    markdown.push(' **two');
    chat.setAttribute('endpoint', '/agent');
    chat.send('First');
    chat.send('Second');
  });
  release();
  await expect(page.locator('loquat-markdown p')).toHaveText('One two');
  (await agent.next()).finish();
  expect((await agent.next()).history).toEqual(['user: First', 'user: Second']);
});

test('properties from before the elements are defined are kept', async ({ page, open }) => {
  await open('<loquat-markdown></loquat-markdown>', { loquat: '', ready: false });
  await page.evaluate(async () => {
    const fences = { shout: (container, { code }) => void (container.textContent = code.toUpperCase()) };
    Object.assign(document.querySelector('loquat-markdown'), { text: '```shout\nhey\n```\n**open', streaming: true, fences });
    await import(`${location.origin}/web/loquat.js`);
  });
  await expect(page.getByText('HEY', { exact: true })).toBeVisible();
  await expect(page.locator('strong')).toHaveText('open');
});

test('a failure to load shows a message that names the file', async ({ site, openChat, problems }) => {
  site.missing = /\.wasm$/;
  const chat = await openChat('', { ready: false });
  await expect(chat.element).toContainText(/Loquat could not load.*\.wasm/s);
  await chat.page.close();
  problems.length = 0;
});

test('a policy that forbids WebAssembly shows a message that says so', async ({ site, openChat, problems }) => {
  site.policy = "script-src 'self'";
  const chat = await openChat('', { ready: false });
  await expect(chat.element).toContainText(/Loquat could not load.*Content Security Policy/is);
  await expect.poll(() => problems.length).toBeGreaterThan(0);
  await chat.page.close();
  problems.length = 0;
});

test('send, stop and retry work as methods', async ({ agent, chat }) => {
  await chat.element.evaluate((element) => element.send('Hello'));
  const run = (await agent.next()).say('Half');
  await expect(chat.answers).toHaveText('Half');
  await chat.element.evaluate((element) => element.stop());
  await expect.poll(() => run.hungUp).toBe(true);
  await chat.element.evaluate((element) => element.retry());
  expect((await agent.next()).history).toEqual(['user: Hello']);
});

test("moving a chat keeps its run, its draft and the reader's place", async ({ chat }) => {
  const run = (await chat.ask()).say(paragraphs(300));
  await expect(chat.transcript).toContainText(mark(299));
  await chat.input.fill('Draft');
  await chat.scrollTo(0.5);
  const landmark = await chat.landmark(MARK);
  await chat.element.evaluate((element) => document.body.prepend(element));
  await chat.rest();
  await expect.soft(landmark).toBeInViewport();
  expect((await chat.view()).blank).toBeLessThan(150);
  run.say('The end').finish();
  await chat.idle();
  await chat.scrollTo(1);
  await expect(chat.transcript.getByText('The end')).toBeInViewport();
  await expect(chat.input).toHaveValue('Draft');
  await expect(chat.ending).toHaveCount(0);
});

test('removing a chat hangs up, and putting it back shows the conversation and the draft', async ({ chat }) => {
  const run = (await chat.ask()).say('Half');
  await expect(chat.answers).toHaveText('Half');
  await chat.input.fill('Draft');
  const element = await chat.element.elementHandle();
  await element.evaluate((host) => host.remove());
  await expect.poll(() => run.hungUp).toBe(true);
  await element.evaluate((host) => document.querySelector('main').append(host));
  await expect(part(chat.element, 'message')).toHaveText(['Hello', 'Half']);
  await expect(chat.input).toHaveValue('Draft');
  await expect(chat.ending.or(chat.alert)).toHaveCount(0);
  expect((await chat.ask('Again')).history).toEqual(['user: Hello', 'assistant: Half', 'user: Again']);
});

test('two chats on a page keep apart', async ({ page, open, agent }) => {
  await open('<loquat-chat endpoint="/agent"></loquat-chat>'.repeat(2), { style: 'loquat-chat { height: 50% }' });
  const [one, two] = [0, 1].map((index) => new Chat(page.locator('loquat-chat').nth(index), agent));
  const first = (await one.ask('A')).say('a');
  const second = (await two.ask('B')).say('b');
  expect(second.input.threadId).not.toBe(first.input.threadId);
  await expect(one.answers).toHaveText('a');
  await one.stopButton.click();
  second.say('b').finish();
  await expect(part(two.element, 'message')).toHaveText(['B', 'bb']);
  await expect(part(one.element, 'message')).toHaveText(['A', 'a']);
});

/** A turn that finishes and one that is stopped, each asked for once. */
async function expectWorking(chat) {
  await chat.exchange('First', 'One');
  const run = (await chat.ask('Second')).say('Two');
  await expect(chat.answers).toHaveText(['One', 'Two']);
  await chat.stopButton.click();
  await expect.poll(() => run.hungUp).toBe(true);
  expect(chat.agent.runs).toHaveLength(2);
  return run;
}

test("answers are read in a worker, which sends the page's cookies", async ({ page, openChat }) => {
  const chat = await openChat('', { script: 'document.cookie = "session=abc"' });
  const run = (await chat.ask()).say('Hi');
  expect(run.headers.cookie).toBe('session=abc');
  run.finish();
  await chat.idle();
  const fetchedByPage = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
  expect(fetchedByPage.filter((url) => url.endsWith('/agent'))).toEqual([]);
});

test('a chat works with its script on another origin', async ({ site, otherSite, openChat }) => {
  site.policy = site.policy.replace("'self'", `'self' ${otherSite.origin}`);
  await expectWorking(await openChat('', { loquat: `${otherSite.origin}/web/loquat.js` }));
});

const wrapFetch = `{
  const inner = fetch;
  window.fetch = (url, init) => inner(url, { ...init, headers: { ...init?.headers, 'x-signed': 'yes' } });
}`;

test('a page that wraps fetch sees the requests', async ({ openChat }) => {
  const run = await expectWorking(await openChat('', { script: wrapFetch }));
  expect(run.headers['x-signed']).toBe('yes');
});

test('so does one that wraps it once the chat is in use', async ({ page, chat }) => {
  await chat.input.focus();
  await page.evaluate(wrapFetch);
  expect((await chat.ask()).headers['x-signed']).toBe('yes');
});

for (const directive of ["worker-src 'none'", 'trusted-types host-only']) {
  test(`a chat works under ${directive}`, async ({ site, openChat, problems }) => {
    site.policy += `; ${directive}`;
    await expectWorking(await openChat());
    // Only by trying can a page learn that it may not start a worker.
    expect(problems.splice(0)).toEqual([`Violates ${directive.split(' ')[0]}`]);
  });
}
