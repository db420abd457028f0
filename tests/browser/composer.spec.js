import { fence, times } from './support/content.js';
import { expect, part, setAttribute, test } from './support/test.js';

test('two turns go to one thread, with the history so far', async ({ chat }) => {
  await expect(chat.sendButton).toBeDisabled();
  await chat.input.fill('First');
  await chat.sendButton.click();
  const first = await chat.agent.next();
  await expect(chat.input).toHaveValue('');
  await expect(chat.input).toBeFocused();
  first.say('One').finish();
  await chat.idle();
  const second = await chat.exchange('Second', 'Two');
  expect(second.history).toEqual(['user: First', 'assistant: One', 'user: Second']);
  expect(second.input.threadId).toBe(first.input.threadId);
  expect(second.input.runId).not.toBe(first.input.runId);
  await expect(part(chat.element, 'message')).toHaveText(['First', 'One', 'Second', 'Two']);
});

test('blank text is not sent', async ({ chat }) => {
  await chat.submit(' \n ');
  await expect(chat.sendButton).toBeDisabled();
  expect((await chat.ask('Real')).history).toEqual(['user: Real']);
});

test('Enter during a composition sends nothing', async ({ page, chat }) => {
  const devtools = await page.context().newCDPSession(page);
  await chat.input.focus();
  await devtools.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 });
  await devtools.send('Input.insertText', { text: '日本' });
  await expect(chat.input).toHaveValue('日本');
  await expect(chat.bubbles).toHaveCount(0);
});

test("Safari's Enter after a composition sends nothing, and the next sends once", async ({ chat }) => {
  await chat.input.fill('日本');
  await chat.input.dispatchEvent('compositionend');
  await chat.input.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  await expect(chat.input).toHaveValue('日本');
  await chat.input.press('Enter');
  expect((await chat.agent.next()).history).toEqual(['user: 日本']);
  await expect(chat.queued).toHaveCount(0);
});

test('a message shows exactly as typed, with its line break', async ({ page, chat }) => {
  await chat.input.fill('<b>x</b> a_b_c');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.type('*d*\n');
  expect((await chat.agent.next()).history).toEqual(['user: <b>x</b> a_b_c\n*d*']);
  expect(await chat.bubbles.innerText()).toBe('<b>x</b> a_b_c\n*d*');
});

test('messages sent during a reply wait, can be edited or removed, and go out in order', async ({ agent, chat }) => {
  const first = (await chat.ask('A')).say('a');
  for (const text of ['B', 'Unwanted', 'Typo']) await chat.submit(text);
  await expect(chat.queued).toContainText(['B', 'Unwanted', 'Typo']);
  await chat.queued.nth(1).getByRole('button', { name: 'Remove' }).click();
  await chat.queued.nth(1).getByRole('button', { name: 'Edit' }).click();
  await expect(chat.input).toHaveValue('Typo');
  await chat.submit('C');
  expect(agent.runs).toHaveLength(1);
  first.finish();
  const second = await agent.next();
  await expect(chat.queued).toContainText(['C']);
  second.say('b').finish();
  const third = await agent.next();
  third.say('c').finish();
  await expect(part(chat.element, 'message')).toHaveText(['A', 'a', 'B', 'b', 'C', 'c']);
  expect(third.history).toEqual(['user: A', 'assistant: a', 'user: B', 'assistant: b', 'user: C']);
  expect(agent.runs).toHaveLength(3);
});

test('a queued message outlasts a failure, and goes after the retry', async ({ agent, chat }) => {
  const run = await chat.ask('A');
  await chat.submit('B');
  run.fail('Overloaded');
  await expect(chat.alert).toBeVisible();
  await expect(chat.queued).toContainText(['B']);
  await chat.retryButton.click();
  (await agent.next()).say('a').finish();
  expect((await agent.next()).history).toEqual(['user: A', 'assistant: a', 'user: B']);
});

test('Stop hangs up, and keeps the partial answer and the draft', async ({ chat }) => {
  const run = (await chat.ask('Count')).say('One, two');
  await expect(chat.answers).toHaveText('One, two');
  await chat.input.fill('Draft');
  await chat.stopButton.click();
  await expect.poll(() => run.hungUp).toBe(true);
  await expect(chat.ending).toHaveText('Stopped.');
  await expect(chat.alert).toHaveCount(0);
  await expect(chat.input).toHaveValue('Draft');
  expect((await chat.ask('Go on')).history).toEqual(['user: Count', 'assistant: One, two', 'user: Go on']);
});

test('Stop works before the agent has answered at all', async ({ chat }) => {
  const run = await chat.ask();
  await chat.stopButton.click();
  await expect.poll(() => run.hungUp).toBe(true);
  await expect(chat.ending).toHaveText('Stopped.');
});

test('a double click on Send does not stop the run that it starts', async ({ chat }) => {
  await chat.input.fill('Hello');
  await chat.sendButton.dblclick();
  await expect(chat.bubbles).toHaveText(['Hello']);
  await expect(chat.ending).toHaveCount(0);
  await expect(chat.stopButton).toBeVisible();
});

test('typing during a fast stream loses no keys and no focus', async ({ chat }) => {
  const run = await chat.ask();
  const stop = run.pour((index) => `word${index} `);
  await expect(chat.answers).toContainText('word1');
  await chat.page.keyboard.type('The quick brown fox jumps over the lazy dog');
  stop();
  run.finish();
  await chat.idle();
  await expect(chat.input).toHaveValue('The quick brown fox jumps over the lazy dog');
  await expect(chat.input).toBeFocused();
});

test('a welcome prompt sends at once', async ({ openChat }) => {
  const chat = await openChat(`prompts='["Plan a <trip>"]' placeholder="Where to?"`);
  await expect(chat.input).toHaveAttribute('placeholder', 'Where to?');
  await setAttribute(chat.element, 'placeholder', 'And then?');
  await expect(chat.input).toHaveAttribute('placeholder', 'And then?');
  await chat.element.getByRole('button', { name: 'Plan a <trip>' }).click();
  expect((await chat.agent.next()).history).toEqual(['user: Plan a <trip>']);
  await expect(part(chat.element, 'welcome')).toBeHidden();
});

test('on a phone, the composer stays in view and wide content scrolls in place', async ({ page, chat }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  const row = (cell) => `|${times(12, () => cell).join('|')}|\n`;
  await chat.exchange('x'.repeat(80), `${'y'.repeat(80)}\n\n${fence('', 'wide '.repeat(60))}\n${row('Heading')}${row('-')}${row('cell')}`);
  await page.setViewportSize({ width: 375, height: 330 });
  await chat.input.fill('line\n'.repeat(30));
  await expect(part(chat.element, 'composer')).toBeInViewport({ ratio: 1 });
  expect(await chat.input.evaluate((input) => parseFloat(getComputedStyle(input).fontSize))).toBeGreaterThanOrEqual(16);
  const overflows = (locator) => locator.evaluate((element) => element.scrollWidth > element.clientWidth);
  for (const fixed of [page.locator('html'), chat.transcript]) expect(await overflows(fixed)).toBe(false);
  for (const wide of [chat.answers.locator('pre'), part(chat.element, 'table')]) {
    expect(await overflows(wide)).toBe(true);
    await expect(wide).toHaveCSS('overflow-x', 'auto');
  }
});
