import { readFileSync } from 'node:fs';
import { fence } from './support/content.js';
import { clipboard, countColours, expect, part, push, setText, test } from './support/test.js';

const cases = JSON.parse(readFileSync(new URL('../../crates/loquat-markdown/tests/markdown/cases.json', import.meta.url)));

/** Runs in the page: what a reader sees of a reply. */
function inspect(reply, selectors) {
  const copy = reply.cloneNode(true);
  // The order of attributes means nothing.
  for (const inner of copy.querySelectorAll('*')) {
    for (const name of inner.getAttributeNames().toSorted()) inner.setAttributeNode(inner.removeAttributeNode(inner.getAttributeNode(name)));
  }
  return {
    html: copy.innerHTML,
    text: reply.innerText.replace(/\s+/g, ' '),
    counts: Object.fromEntries(selectors.map((selector) => [selector, reply.querySelectorAll(selector).length])),
  };
}

/** Runs in the page: streams `text` into `element`, and gives the visible text and tags after each character. */
function streamByCharacter(element, text) {
  element.streaming = true;
  element.text = '';
  const reply = element.shadowRoot.querySelector('[part~=markdown]');
  const steps = [...text].map((character) => {
    element.push(character);
    // Pushes are drawn 20 times a second, any other change at once.
    element.toggleAttribute('open');
    return { text: reply.innerText.replace(/\s+/g, ' '), tags: [...reply.querySelectorAll('*')].map((inner) => inner.localName) };
  });
  element.streaming = false;
  return steps;
}

async function expectFinished(reply, { name, selectors, text_includes, text_excludes }) {
  const seen = await reply.evaluate(inspect, Object.keys(selectors));
  for (const wanted of text_includes) expect.soft(seen.text, name).toContain(wanted);
  for (const unwanted of text_excludes) expect.soft(seen.text, name).not.toContain(unwanted);
  expect.soft(seen.counts, name).toEqual(selectors);
  return seen.html;
}

const LAZY = `$x$\n\n${fence('js', 'return 1')}`;

async function lazyModulesLoaded(scope) {
  await expect(scope.locator('math')).toBeVisible();
  await expect.poll(() => countColours(scope.locator('pre'))).toBeGreaterThan(1);
}

test('every case holds, whole and a character at a time', async ({ openMarkdown, foreignRequests }) => {
  const markdown = await openMarkdown(LAZY);
  await lazyModulesLoaded(markdown);
  const reply = part(markdown, 'markdown');
  expect(cases.length).toBeGreaterThan(40);
  for (const example of cases) {
    await markdown.evaluate((element, text) => ['', text].forEach((value) => (element.text = value)), example.markdown);
    const whole = await expectFinished(reply, example);
    const shown = (await markdown.evaluate(streamByCharacter, example.markdown)).map(({ text }) => text);
    expect.soft(new Set(shown).size, `${example.name} is drawn as it comes`).toBeGreaterThan(5);
    const flashes = shown.filter((text) => example.while_streaming_never_shows.some((unwanted) => text.includes(unwanted)));
    expect.soft(flashes, example.name).toEqual([]);
    expect.soft((await reply.evaluate(inspect, [])).html, example.name).toBe(whole);
  }
  expect(foreignRequests).toEqual([]);
});

test('the cases hold in a chat', async ({ chat, foreignRequests }) => {
  await chat.exchange('Load', LAZY);
  await lazyModulesLoaded(chat.element);
  const sample = cases.filter(({ name }) => /cut-off|defined-later|inert|remote-image|beside-money|emoji/.test(name));
  expect(sample.length).toBeGreaterThan(8);
  for (const example of sample) {
    const run = await chat.ask(example.name);
    for (const character of example.markdown) run.say(character);
    run.finish();
    await chat.idle();
    await expectFinished(chat.answers.last(), example);
  }
  expect(foreignRequests).toEqual([]);
});

test('a paragraph before a dash list is never drawn as a heading', async ({ openMarkdown }) => {
  const markdown = await openMarkdown('');
  const steps = await markdown.evaluate(streamByCharacter, 'Bring these\n- tent\n- stove');
  expect(new Set(steps.flatMap(({ tags }) => tags))).toEqual(new Set(['div', 'p', 'ul', 'li']));
});

test('pushed text is drawn while streaming, and an unclosed marker shows at the end', async ({ openMarkdown }) => {
  const markdown = await openMarkdown('One', 'streaming');
  await markdown.evaluate((element) => [' two', ' **three'].forEach((delta) => element.push(delta)));
  await expect(markdown.locator('p')).toHaveText('One two three');
  await expect(markdown).toHaveJSProperty('text', 'One two **three');
  await markdown.evaluate((element) => element.removeAttribute('streaming'));
  await expect(markdown.locator('p')).toHaveText('One two **three');
});

test('text can be replaced, cleared, and added to after the end', async ({ openMarkdown }) => {
  const markdown = await openMarkdown('# First\n\nA **bold');
  await push(markdown, '** end');
  await expect(markdown.locator('strong')).toHaveText('bold');
  await setText(markdown, '- second');
  await expect(part(markdown, 'markdown')).toHaveText('second');
  await setText(markdown, null);
  await expect(part(markdown, 'markdown')).toBeEmpty();
});

test('a surrogate pair split across pushes, or across settings of text, comes out whole', async ({ openMarkdown }) => {
  const markdown = await openMarkdown('', 'streaming');
  await markdown.evaluate((element) => 'a😀b'.split('').forEach((unit) => element.push(unit)));
  await expect.soft(markdown.locator('p')).toHaveText('a😀b');
  await markdown.evaluate((element) => void (element.text = 'c😀d'.slice(0, 2)));
  await expect.soft(markdown.locator('p')).toHaveText('c');
  await setText(markdown, 'c😀d');
  await expect(markdown.locator('p')).toHaveText('c😀d');
});

test('each paragraph takes its own direction, and code stays left to right', async ({ chat }) => {
  const arabic = 'مرحبا بالعالم';
  await chat.exchange(arabic, `${arabic}\n\nHello world\n\n${fence('', `${arabic} = 1`)}\n> ${arabic}\n>\n> Quoted English`);
  const paragraphs = chat.answers.locator('p');
  await expect(chat.bubbles).toHaveCSS('direction', 'rtl');
  await expect(chat.answers.locator('pre')).toHaveCSS('direction', 'ltr');
  const startsAtLeft = await paragraphs.evaluateAll((all) =>
    all.map((paragraph) => {
      const text = new Range();
      text.selectNodeContents(paragraph);
      return text.getBoundingClientRect().left - paragraph.getBoundingClientRect().left < 1;
    }),
  );
  expect(startsAtLeft).toEqual([false, true, false, true]);
});

test('copy gives exactly the code so far', async ({ page, chat }) => {
  const run = await chat.ask();
  run.say('Run:\n\n```python\nif a < b:\n\tprint("é"');
  await expect(chat.answers.locator('pre')).toContainText('print');
  await chat.copyButton.click();
  await expect(chat.element.getByRole('button', { name: 'Copied' })).toBeVisible();
  expect(await clipboard(page)).toBe('if a < b:\n\tprint("é"');
  run.say(')\n```\n\nDone.').finish();
  await chat.idle();
  await part(chat.element, 'copy').click();
  await expect.poll(() => clipboard(page)).toBe('if a < b:\n\tprint("é")');
});

test('a refused copy says so', async ({ context, openMarkdown }) => {
  const markdown = await openMarkdown(fence('', 'secret'));
  await context.clearPermissions();
  await context.grantPermissions([]);
  await markdown.getByRole('button', { name: 'Copy code' }).click();
  await expect(markdown.getByRole('button', { name: 'Could not copy' })).toBeVisible();
});

test('highlighting and math are fetched on first use, from the same origin', async ({ site, chat, foreignRequests }) => {
  const lazy = () => site.requests.filter((path) => /highlight|math/.test(path));
  await chat.exchange('Words', 'Only **words**, `code` and $5.');
  expect(lazy()).toEqual([]);
  await chat.exchange('More', LAZY);
  await lazyModulesLoaded(chat.element);
  expect(lazy()).not.toEqual([]);
  expect(foreignRequests).toEqual([]);
});

test('lazy modules never hold up text', async ({ site, chat }) => {
  const release = site.hold(/highlight|math/);
  await chat.exchange('Go', `${LAZY}\nThe end.`);
  await expect(chat.answers).toContainText(/return 1\s*The end\./);
  release();
  await lazyModulesLoaded(chat.element);
});

test('where lazy modules cannot load, code is plain and a formula shows its source', async ({ site, chat }) => {
  site.missing = /highlight|math/;
  await chat.exchange('Go', `So $x^2$ it is.\n\n${fence('js', 'return 1')}`);
  await expect(chat.answers.locator('p')).toHaveText('So x^2 it is.');
  await expect(chat.answers.locator('pre')).toHaveText('return 1');
});

test('a single line end shows as a line break', async ({ openMarkdown }) => {
  const markdown = await openMarkdown('Regards,\nSam<br>\nSales  \nLeeds\n\n- **Step**\n  Detail');
  expect(await markdown.locator('p, li').allInnerTexts()).toEqual(['Regards,\nSam\nSales\nLeeds', 'Step\nDetail']);
});
