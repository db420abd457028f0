import { fence, times } from './support/content.js';
import { expect, push, setText, test } from './support/test.js';

/** Runs in the page: renderers for these `[id, source, flags]` that record their lives. */
function addReferences(element, patterns) {
  window.calls = [];
  element.references = patterns.map(([id, source, flags]) => ({
    id,
    pattern: new RegExp(source, flags),
    render(container, props) {
      window.calls.push(props);
      container.append(Object.assign(document.createElement('mark'), { textContent: `${id}:${props.token}` }));
      return { unmount: () => window.calls.push('unmount') };
    },
  }));
}

const TASK = ['task', String.raw`\b(?<project>[A-Z]{2,})-(?<number>\d+)\b`, 'g'];
const calls = (page) => page.evaluate(() => window.calls);

/** What each slot shows, in reading order. */
const shown = (element) => () =>
  element.locator('.markdown slot').evaluateAll((slots) => slots.map((slot) => slot.assignedElements()[0].textContent));

test('only prose is rewritten, in the line, with named groups', async ({ page, openMarkdown }) => {
  const text = [
    '# AB-1', 'See AB-2 and **AB-3**, not `AB-4`, [**AB-5**](/a), $AB-6^2$ or <kbd>AB-7</kbd>.', fence('', 'AB-8'),
    '| AB-9 |\n|-|\n| AB-10 |', '> - AB-11',
  ];
  const markdown = await openMarkdown(text.join('\n\n'));
  await markdown.evaluate(addReferences, [TASK]);
  await expect.poll(shown(markdown)).toEqual([1, 2, 3, 9, 10, 11].map((number) => `task:AB-${number}`));
  expect(await calls(page)).toContainEqual({ token: 'AB-2', match: { matcherId: 'task', token: 'AB-2', groups: { project: 'AB', number: '2' } } });
  expect((await markdown.locator('p').first().boundingBox()).height).toBeLessThan(30);
});

test('the earliest match wins, then the first registered', async ({ openMarkdown }) => {
  const markdown = await openMarkdown('🙂 abc bcd 🙂x https://a.example/AB-1 [https://b.example](https://c.example)');
  await markdown.evaluate(addReferences, [['empty', 'z*', 'u'], ['bc', 'bc', 'y'], ['bcd', 'bcd'], ['ab', 'ab'], ['x', '🙂x', 'u'], ['url', String.raw`https?://\S+`]]);
  await expect.poll(shown(markdown)).toEqual(['ab:ab', 'bc:bc', 'x:🙂x', 'url:https://a.example/AB-1']);
  await expect(markdown.locator('p')).toHaveText('🙂 abc bcd 🙂x https://a.example/AB-1 https://b.example');
});

test('text that comes a character at a time mounts each whole token once', async ({ page, openMarkdown }) => {
  const markdown = await openMarkdown('', 'streaming');
  await markdown.evaluate(addReferences, [TASK, ['version', String.raw`v\d+(\.\d+)*`]]);
  await push(markdown, 'AB-0 ');
  await expect.poll(shown(markdown)).toHaveLength(1);
  await markdown.evaluate(async (element, text) => {
    for (const character of text) {
      element.push(character);
      // Any other change draws at once.
      element.placeholder = element.text;
    }
  }, 'AB-123, v1.20.3 `AB-4 x` [AB-5 y](/a) AB-67\n\n- AB-89\n- x\n\n| a | b |\n|-|-|\n| AB-10 | c |\n\nAB-11');
  const tokens = ['AB-0', 'AB-123', 'v1.20.3', 'AB-67', 'AB-89', 'AB-10'];
  expect((await calls(page)).map((props) => props.token)).toEqual(tokens);
  await markdown.evaluate((element) => (element.streaming = false));
  expect((await calls(page)).map((props) => props.token)).toEqual([...tokens, 'AB-11']);
});

test('a fence cannot pass for a reference, and a token in Chinese shows once its clause has ended', async ({ page, openMarkdown }) => {
  const forged = ['&#32;', '&#0;', '&#x0;', '\0', '\\\0'].map((sign) => fence(`${sign}{"index":"0","groups":{}}`, 'forged'));
  const markdown = await openMarkdown(`${forged.join('\n')}\n请看AB-1，然后`, 'streaming');
  await markdown.evaluate(addReferences, [TASK]);
  await expect.poll(shown(markdown)).toEqual(['task:AB-1']);
  expect(await calls(page)).toHaveLength(1);
});

test('a token that changes is mounted anew, and all go with the text', async ({ openMarkdown }) => {
  const markdown = await openMarkdown('AB-1');
  await markdown.evaluate(addReferences, [['task', String.raw`AB-\d`]]);
  await expect.poll(shown(markdown)).toEqual(['task:AB-1']);
  await setText(markdown, 'AB-2');
  await expect.poll(shown(markdown)).toEqual(['task:AB-2']);
  await markdown.evaluate(addReferences, [['task', 'AB']]);
  await expect.poll(shown(markdown)).toEqual(['task:AB']);
  await setText(markdown, 'None');
  await expect(markdown).toHaveJSProperty('childElementCount', 0);
});

test('in a chat, only the references near the viewport are mounted', async ({ chat }) => {
  await chat.element.evaluate(addReferences, [TASK]);
  await chat.exchange('AB-0', times(2_000, (index) => `- AB-${index + 1}\n`).join(''));
  await expect(chat.page.getByText('task:AB-2000')).toBeInViewport();
  expect(await chat.page.locator('mark').count()).toBeLessThan(300);
  await chat.scrollTo(0);
  await expect(chat.page.getByText('task:AB-1', { exact: true })).toBeInViewport();
});

test("a host's own props are used, and its mistakes leave the token", async ({ openMarkdown, problems }) => {
  const markdown = await openMarkdown('one two three four');
  await markdown.evaluate((element) => {
    const render = (container, { label }) => container.append(label);
    element.references = [
      null,
      { id: 'a', pattern: /one/, render, props: ({ token }) => ({ label: token.toUpperCase() }) },
      { id: 'b', pattern: /two/, render, props: () => JSON.parse('props') },
      { id: 'c', pattern: /three/, render: () => JSON.parse('render') },
      { id: 'd', pattern: 4, render },
    ];
  });
  await expect.poll(shown(markdown)).toEqual(['ONE', 'two', 'three']);
  expect((await markdown.boundingBox()).height).toBeLessThan(30);
  expect(problems.splice(0)).toEqual([expect.stringContaining('props'), expect.stringContaining('render')]);
});

test('known tasks become links, which renderers leave alone', async ({ chat }) => {
  await chat.element.evaluate(addReferences, [TASK]);
  await chat.element.evaluate((element) => {
    element.taskReferences = { resolve: (key) => ({ 'AB-1': { href: '/tasks/1', title: 'First' }, 'AB-3': 'javascript:alert(1)' })[key] };
  });
  await chat.exchange('Go', 'AB-1, AB-2, AB-3 and `AB-1`');
  await expect.poll(shown(chat.element)).toEqual(['task:AB-2', 'task:AB-3']);
  await expect(chat.answers.getByRole('link')).toHaveAttribute('title', 'First');
  await chat.element.evaluate((element) => element.addEventListener('loquat-navigate', (event) => {
    event.preventDefault();
    window.went = event.detail.href;
  }));
  await chat.answers.getByRole('link').click();
  expect(await chat.page.evaluate(() => window.went)).toBe('/tasks/1');
});

test('without its code, the text is still shown', async ({ chat, site }) => {
  site.missing = /chunk_/;
  await chat.element.evaluate(addReferences, [TASK]);
  await chat.exchange('Go', 'See AB-1.');
  await expect(chat.answers).toHaveText('See AB-1.');
});
