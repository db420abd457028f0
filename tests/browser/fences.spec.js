import { fence, paragraphs } from './support/content.js';
import { expect, setText, test } from './support/test.js';

/** Runs in the page: a renderer for `chart` that records its life. */
function addChart(element, { updates }) {
  window.calls = [];
  element.fences = {
    chart(container, first) {
      const draw = (call, props) => {
        window.calls.push([call, props]);
        container.replaceChildren(Object.assign(document.createElement('figure'), { textContent: props.code }));
      };
      draw('mount', first);
      return { update: updates ? (props) => draw('update', props) : undefined, unmount: () => window.calls.push(['unmount']) };
    },
  };
}

const calls = (page) => page.evaluate(() => window.calls);
const callNames = async (page) => (await calls(page)).map(([name]) => name);

test("a renderer is mounted once, updated as code arrives, and styled by the host's CSS", async ({ page, openChat }) => {
  const chat = await openChat('', { style: 'figure { color: rgb(1, 2, 3) }' });
  await chat.element.evaluate(addChart, { updates: true });
  const run = (await chat.ask()).say('```chart\na');
  const figure = page.getByRole('figure');
  await expect(figure).toHaveText('a');
  run.say(`b\n\`\`\`\n\n${fence('text', 'plain')}`).finish();
  await chat.idle();
  await expect(figure).toBeVisible();
  await expect(figure).toHaveCSS('color', 'rgb(1, 2, 3)');
  await expect(chat.answers.locator('pre')).toHaveText(['plain']);
  const [first, ...later] = await calls(page);
  expect(first).toEqual(['mount', { language: 'chart', code: 'a', closed: false }]);
  expect(later.at(-1)).toEqual(['update', { language: 'chart', code: 'ab', closed: true }]);
  expect(later.filter(([name]) => name !== 'update')).toEqual([]);
});

test('a renderer is unmounted when its row leaves, and when the chat does', async ({ page, chat }) => {
  await chat.exchange('Go', fence('Chart', 'a'));
  await chat.element.evaluate(addChart, { updates: true });
  await chat.exchange('Next', paragraphs(300));
  expect(await callNames(page)).toEqual(['mount', 'unmount']);
  await chat.scrollTo(0);
  await expect(page.getByRole('figure')).toBeInViewport();
  const element = await chat.element.elementHandle();
  await element.evaluate((host) => host.remove());
  expect(await callNames(page)).toEqual(['mount', 'unmount', 'mount', 'unmount']);
  expect(await element.evaluate((host) => host.childElementCount)).toBe(0);
});

test('a renderer with no update is mounted again on each change', async ({ page, openMarkdown }) => {
  const markdown = await openMarkdown(fence('chart', 'a'));
  await markdown.evaluate(addChart, { updates: false });
  await setText(markdown, fence('chart', 'b'));
  await expect(page.getByRole('figure')).toHaveText(['b']);
  await setText(markdown, 'Gone');
  expect(await callNames(page)).toEqual(['mount', 'unmount', 'mount', 'unmount']);
});

test('a renderer that throws is reported, and the reader still gets the code', async ({ chat, problems }) => {
  await chat.element.evaluate((element) => {
    element.fences = {
      chart() {
        throw new Error('Bad chart');
      },
    };
  });
  await chat.exchange('Go', `${fence('chart', '<b>data</b>')}\nAfter`);
  await expect(chat.element.getByText('<b>data</b>')).toBeVisible();
  await expect(chat.answers).toContainText('After');
  expect(new Set(problems.splice(0))).toEqual(new Set(['Bad chart']));
});

test('a renderer may call the element back', async ({ agent, chat }) => {
  await chat.element.evaluate((element) => {
    element.fences = { reply: (_, { code, closed }) => void (closed && element.send(code)) };
  });
  (await chat.ask()).say(fence('reply', 'Thanks')).finish();
  expect((await agent.next()).history.at(-1)).toBe('user: Thanks');
});

test('languages named after what every object inherits are plain code', async ({ openMarkdown }) => {
  const languages = ['constructor', '__proto__', 'toString'];
  const markdown = await openMarkdown(languages.map((language) => fence(language, language)).join('\n'));
  await markdown.evaluate(addChart, { updates: true });
  await expect(markdown.locator('pre code')).toHaveText(languages);
});
