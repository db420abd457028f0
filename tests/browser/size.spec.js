// Content that is unusually large or dense.
import { fence, times } from './support/content.js';
import { countColours, expect, test } from './support/test.js';

test('minified code takes few elements, and the code after it is coloured', async ({ chat }) => {
  const minified = JSON.stringify(times(5_000, (id) => ({ id, name: 'text' })));
  await chat.exchange('Go', fence('json', `${minified}\n${'{ "id": 1 }\n'.repeat(12)}`));
  await expect.poll(() => countColours(chat.answers.locator('pre'))).toBeGreaterThan(2);
  expect(await chat.countElements()).toBeLessThan(1_500);
});

test('the end of a fence of 40,000 lines is coloured', async ({ chat }) => {
  await chat.exchange('Go', fence('js', `${'let a = 1;\n'.repeat(40_000)}/*\n${'let b = 2;\n'.repeat(200)}*/`));
  // The comment's colour, and the plain one of the elements around it.
  await expect.poll(() => countColours(chat.answers.locator('pre'))).toBe(2);
});

test('an open call follows its arguments and each new result', async ({ chat }) => {
  const run = await chat.ask();
  run.emit('TOOL_CALL_START', { toolCallId: 'c', toolCallName: 'look', parentMessageId: 'a' });
  const [head, code] = [chat.tools.getByRole('button').first(), chat.tools.locator('pre')];
  await head.click();
  run.emit('TOOL_CALL_ARGS', { toolCallId: 'c', delta: '{"a":1}' }).result('c', 'one');
  await expect(code).toHaveText(['{ "a": 1 }', 'one']);
  run.result('c', 'two');
  await expect(code).toHaveText(['{ "a": 1 }', 'two']);
  await head.click();
  await head.click();
  await expect(code).toHaveText(['{ "a": 1 }', 'two']);
});

for (const [start, items] of [[9, 2], [99, 2], [990, 40], [2024, 1]]) {
  test(`the numbers of ${items} items from ${start} fit in the margin`, async ({ openMarkdown }) => {
    const markdown = await openMarkdown(times(items, (index) => `${start + index}. Item\n`).join(''));
    const spare = await markdown.locator('ol').evaluate((list, last) => {
      const { font, paddingLeft } = getComputedStyle(list);
      const canvas = Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), { font });
      return parseFloat(paddingLeft) - canvas.measureText(`${last}. `).width;
    }, start + items - 1);
    expect(spare).toBeGreaterThanOrEqual(0);
  });
}

test('2,000 calls in one message take few elements, and all can be reached', async ({ chat }) => {
  const run = await chat.ask();
  times(2_000, (index) => run.call(`c${index}`, `step_${index}_`, {}, 'a').result(`c${index}`, 'ok'));
  run.finish();
  await chat.idle();
  await expect(chat.transcript.getByText('step_1999_')).toBeInViewport();
  await chat.scrollTo(0);
  await expect(chat.transcript.getByText('step_0_')).toBeInViewport();
  expect(await chat.countElements()).toBeLessThan(1_500);
});
