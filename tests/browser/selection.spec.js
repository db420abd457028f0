import { paragraphs } from './support/content.js';
import { clipboard, countColours, expect, push, test } from './support/test.js';

const selected = (page) => page.evaluate(() => String(getSelection()));

/** Drags the mouse over `text` inside `scope`. */
async function select(scope, text) {
  await expect(scope).toContainText(text);
  const [from, to] = await scope.evaluate((element, wanted) => {
    const box = (index) => {
      const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (index >= walker.nextNode().length) index -= walker.currentNode.length;
      const range = new Range();
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + 1);
      return range.getBoundingClientRect().toJSON();
    };
    const start = element.textContent.indexOf(wanted);
    return [box(start), box(start + wanted.length - 1)];
  }, text);
  const { mouse } = scope.page();
  await mouse.move(from.left + 1, from.top + from.height / 2);
  await mouse.down();
  await mouse.move(to.right - 1, to.top + to.height / 2);
  await mouse.up();
  expect(await selected(scope.page())).toBe(text);
}

// The text so far, what the reader selects, and what comes next.
const changes = {
  'more words in its paragraph': ['Some chosen words', 'chosen words', ' and more.'],
  'more code and the closing fence': ['```\nfirst line\nsecond li', 'line\nsecond', 'ne\nthird\n```'],
  'bold that closes': ['Some **chosen words', 'me chosen', '** here.'],
  'bold that never closes': ['Some **chosen words', 'chosen', ' here.'],
  'a label that becomes a link': ['See [the guide', 'the guide', '](/guide) now.'],
  'a list that turns loose': ['- first item\n- second item', 'second', '\n\n- third item'],
  'a paragraph that becomes a heading': ['Chosen title', 'title', '\n====='],
  'a reference that is defined later': ['See [the guide][g] for chosen words.\n\n', 'chosen', '[g]: /guide'],
  'more rows in its table': ['| A |\n|---|\n| chosen cell', 'chosen', ' |\n| next |'],
};
for (const [name, [before, chosen, after]] of Object.entries(changes)) {
  test(`a selection survives ${name}, and the end of the turn`, async ({ page, chat }) => {
    const run = (await chat.ask()).say(before);
    await select(chat.answers, chosen);
    run.say(`${after}\n\nLater text`);
    await expect(chat.answers).toContainText('Later text');
    expect(await selected(page)).toBe(chosen);
    run.finish();
    await chat.idle();
    expect(await selected(page)).toBe(chosen);
  });
}

test('a selection survives the arrival of highlighting, and a word that becomes a call', async ({ page, site, chat }) => {
  const release = site.hold(/highlight/);
  const run = (await chat.ask()).say('```js\nconst total = 1 + count');
  const pre = chat.answers.locator('pre');
  await select(pre, 'st total = 1 + cou');
  release();
  await expect.poll(() => countColours(pre)).toBeGreaterThan(1);
  expect(await selected(page)).toBe('st total = 1 + cou');
  run.say('(items);\n```').finish();
  await chat.idle();
  expect(await selected(page)).toBe('st total = 1 + cou');
});

test('a selection survives being carried far out of view', async ({ page, chat }) => {
  const run = (await chat.ask()).say('Some chosen words');
  await select(chat.answers, 'chosen');
  run.say(`\n\n${paragraphs(1_000)}`).finish();
  await chat.idle();
  await chat.scrollTo(1);
  expect(await selected(page)).toBe('chosen');
  expect(await chat.answers.locator('p').count()).toBeLessThan(120);
});

test('a selection survives a snapshot that repeats the conversation', async ({ page, chat }) => {
  const run = (await chat.ask()).say('Some chosen words');
  await select(chat.answers, 'chosen');
  const answer = { id: run.messageId, role: 'assistant', content: 'Some chosen words.' };
  run.endMessage().snapshot([...run.input.messages, answer]).finish();
  await expect(chat.answers).toHaveText(answer.content);
  expect(await selected(page)).toBe('chosen');
});

test('a selection that reaches past the viewport is copied with no holes', async ({ page, chat }) => {
  await chat.exchange('Go', paragraphs(200));
  await chat.scrollTo(0);
  await chat.transcript.getByText('n0n').click({ position: { x: 1, y: 10 } });
  await chat.scrollTo(1);
  await chat.transcript.getByText('n199n').click({ modifiers: ['Shift'] });
  await page.keyboard.press('ControlOrMeta+c');
  expect((await clipboard(page)).match(/Paragraph/g)).toHaveLength(200);
});

test('a selection survives streaming in the markdown element', async ({ page, openMarkdown }) => {
  const markdown = await openMarkdown('See [the guide', 'streaming');
  await select(markdown.locator('p'), 'the guide');
  await push(markdown, '](/guide) now.');
  await expect(markdown.getByRole('link')).toBeVisible();
  expect(await selected(page)).toBe('the guide');
});
