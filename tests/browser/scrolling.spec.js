import { MARK, fence, history, mark, paragraph, paragraphs, times } from './support/content.js';
import { expect, test, topOf } from './support/test.js';

const heightOf = (chat) => chat.transcript.evaluate((scroller) => scroller.scrollHeight);

/** Waits for the transcript to grow, and checks that the text in view has not moved. */
async function expectHeld(chat, grow) {
  const landmark = await chat.landmark(MARK);
  const [top, height] = [await topOf(landmark), await heightOf(chat)];
  await grow();
  await expect.poll(() => heightOf(chat)).toBeGreaterThan(height + 250);
  await chat.view();
  expect(Math.abs((await topOf(landmark)) - top)).toBeLessThanOrEqual(2);
}

test('the last line stays in view while text, code and a late picture arrive', async ({ site, openChat }) => {
  const chat = await openChat('allow-urls="/"');
  const release = site.hold(/late\.svg/);
  const run = (await chat.ask()).say(paragraphs(40));
  await expect(chat.transcript.getByText(mark(39))).toBeInViewport({ ratio: 1 });
  run.say(`${fence('js', times(60, (index) => `step(${index});`).join('\n'))}\n![Late](/late.svg)\n\nLast line`);
  await expect(chat.transcript.getByText('Last line')).toBeInViewport({ ratio: 1 });
  release();
  await expect(chat.transcript.getByRole('img', { name: 'Late' })).toHaveJSProperty('naturalHeight', 300);
  await chat.rest();
  await expect(chat.transcript.getByText('Last line')).toBeInViewport({ ratio: 1 });
  await expect(chat.jumpButton).toBeHidden();
});

const gestures = {
  wheel: (chat) => chat.wheel(-30),
  key: (chat) => chat.transcript.press('ArrowUp'),
  async touch({ page }) {
    const devtools = await page.context().newCDPSession(page);
    const touch = (type, ...heights) => devtools.send('Input.dispatchTouchEvent', { type, touchPoints: heights.map((y) => ({ x: 450, y })) });
    await touch('touchStart', 300);
    // The browser takes the first 15 px for a tap.
    for (const y of [320, 330, 345]) await touch('touchMove', y);
    await touch('touchEnd');
  },
};
for (const [name, gesture] of Object.entries(gestures)) {
  test(`a small scroll up by ${name} holds the view in a fast stream, until the jump button`, async ({ chat }) => {
    const run = (await chat.ask()).say('Filler\n\n'.repeat(30));
    const stop = run.pour(paragraph);
    await expect.poll(async () => (await chat.view()).text).not.toMatch(/Filler|Hello/);
    await chat.transcript.evaluate((scroller) => scroller.addEventListener('scrollend', () => (window.gestureEnded = true)));
    await gesture(chat);
    await expect(chat.jumpButton).toBeVisible();
    await expect.poll(() => chat.page.evaluate(() => window.gestureEnded)).toBe(true);
    await expectHeld(chat, () => {});
    await chat.jumpButton.click();
    await expect(chat.jumpButton).toBeHidden();
    stop();
    run.say('The end').finish();
    await expect(chat.transcript.getByText('The end')).toBeInViewport();
  });
}

const growingBlocks = {
  fence: ['```js\n', (index) => `call(${mark(index)});\n`],
  table: ['| Row |\n|---|\n', (index) => `| ${mark(index)} |\n`],
  list: ['', (index) => `- ${mark(index)}\n`],
  paragraph: ['', (index) => `**${mark(index)}** ${'word '.repeat(20)}`],
};
for (const [name, [opening, line]] of Object.entries(growingBlocks)) {
  test(`a reader inside a growing ${name} keeps their place, to the end of the run`, async ({ chat }) => {
    const lines = times(200, line);
    const run = (await chat.ask()).say(opening + lines.slice(0, 100).join(''));
    await expect(chat.transcript).toContainText(mark(99));
    await chat.scrollBy(-200);
    await expectHeld(chat, () => run.say(lines.slice(100, 130).join('')));
    await expectHeld(chat, () => run.say(lines.slice(130).join('')).finish());
  });
}

test('scrolling back near the end follows again, and so does sending', async ({ chat }) => {
  const run = (await chat.ask()).say(paragraphs(60));
  await expect(chat.transcript).toContainText(mark(59));
  await chat.scrollBy(-400);
  await chat.scrollBy(100);
  await expect(chat.jumpButton).toBeVisible();
  await chat.scrollBy(200);
  run.say(`${paragraphs(10)}The end`).finish();
  await expect(chat.transcript.getByText('The end')).toBeInViewport();
  await expect(chat.jumpButton).toBeHidden();
  await chat.scrollTo(0);
  await chat.ask('Next question');
  await expect(chat.bubbles.last()).toHaveText('Next question');
  await expect(chat.bubbles.last()).toBeInViewport();
});

test('among messages of uneven height, text moves only as far as the reader scrolls', async ({ chat }) => {
  await chat.load(history(400));
  await chat.scrollTo(0.5);
  const drifts = await chat.transcript.evaluate(async (scroller) => {
    const found = [];
    for (const step of [...Array(30).fill(-250), ...Array(45).fill(250)]) {
      const lines = [...scroller.querySelectorAll('p, h1, li, pre, [part~=bubble]')];
      const reading = lines.find((line) => line.getBoundingClientRect().bottom > 300);
      const before = reading.getBoundingClientRect().top;
      scroller.scrollBy(0, step);
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
      found.push(Math.abs(reading.getBoundingClientRect().top - before + step));
    }
    return found;
  });
  expect(drifts.filter((drift) => drift > 2)).toEqual([]);
});

test('Home and End reach the first and the last message', async ({ chat }) => {
  await chat.load(history(400));
  await chat.transcript.press('Home');
  await expect(chat.transcript.getByText(mark(0))).toBeInViewport();
  await chat.transcript.press('End');
  await expect(chat.transcript.getByText(mark(399))).toBeInViewport();
  await expect(chat.jumpButton).toBeHidden();
});

test('a growing composer moves nothing that the reader has scrolled to', async ({ chat }) => {
  await chat.exchange('Go', paragraphs(100));
  await chat.scrollTo(0.5);
  const landmark = await chat.landmark(MARK);
  const top = await topOf(landmark);
  await chat.input.fill('line\n'.repeat(5));
  await chat.rest();
  await expect.poll(async () => Math.abs((await topOf(landmark)) - top)).toBeLessThanOrEqual(2);
});

test('an animated scroll goes the whole way, while messages are mounted under it', async ({ chat }) => {
  await chat.load(history(400));
  await chat.scrollTo(0.5);
  const travelled = await chat.transcript.evaluate(async (scroller) => {
    const found = [];
    for (const top of [-550, -550, -550, 550, 550, 550, 550, 550, 550]) {
      const lines = [...scroller.querySelectorAll('p, h1, li, pre, [part~=bubble]')];
      const reading = lines.find((line) => line.getBoundingClientRect().bottom > 300);
      const before = reading.getBoundingClientRect().top;
      scroller.scrollBy({ top, behavior: 'smooth' });
      await new Promise((resolve) => scroller.addEventListener('scrollend', resolve, { once: true }));
      found.push(Math.abs(reading.getBoundingClientRect().top - before));
    }
    return found;
  });
  expect(travelled.filter((pixels) => Math.abs(pixels - 550) > 2)).toEqual([]);
});
