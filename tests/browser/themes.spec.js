import { fence } from './support/content.js';
import { Chat, expect, part, test } from './support/test.js';

/** Runs in the page: `dark` for each element that has light text, else `light`. */
const schemes = (elements) => elements.map((element) => (parseInt(getComputedStyle(element).color.slice('rgb('.length)) > 128 ? 'dark' : 'light'));

for (const tag of ['loquat-chat', 'loquat-markdown']) {
  test(`${tag} is light unless asked, and the nearest request wins`, async ({ page, open }) => {
    const element = (attributes = '') => `<${tag} ${attributes}></${tag}>`;
    const under = (theme, inner) => `<div data-loquat-theme="${theme}">${inner}</div>`;
    const cases = [
      [element(), 'light'],
      [element('theme="dark"'), 'dark'],
      [element('theme="auto"'), 'auto'],
      [under('dark', element()), 'dark'],
      [under('auto', element()), 'auto'],
      [under('dark', element('theme="light"')), 'light'],
      [under('dark', under('light', element())), 'light'],
    ];
    await open(cases.map(([html]) => html).join(''));
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      expect(await page.locator(tag).evaluateAll(schemes)).toEqual(cases.map(([, scheme]) => (scheme === 'auto' ? colorScheme : scheme)));
    }
    await page.evaluate(() => (document.documentElement.dataset.loquatTheme = 'dark'));
    expect(await page.locator(tag).first().evaluateAll(schemes)).toEqual(['dark']);
  });
}

test('a host restyles the chat with tokens and parts', async ({ openChat }) => {
  const style = `main { --loquat-accent: rgb(1, 2, 3); --loquat-font-size: 20px }
    loquat-chat::part(bubble) { background: rgb(4, 5, 6) } loquat-chat::part(code) { border-radius: 0 }`;
  const chat = await openChat('', { style });
  await chat.exchange('Go', `[Link](/docs)\n\n${fence('', 'code')}`);
  await expect(chat.element.getByRole('link')).toHaveCSS('color', 'rgb(1, 2, 3)');
  await expect(chat.bubbles).toHaveCSS('font-size', '20px');
  await expect(chat.bubbles).toHaveCSS('background-color', 'rgb(4, 5, 6)');
  await expect(part(chat.element, 'code')).toHaveCSS('border-radius', '0px');
});

test("the chat changes no style outside it, and survives the host's reset", async ({ page, open, agent }) => {
  const style = '* { margin: 0; padding: 0; border: 0 solid; box-sizing: border-box } ul { list-style: none } .dark { color: white; background: black }';
  await open('<div class="dark"><p>Host <a href="/">link</a> <code>code</code></p><button>Button</button></div>', { style, loquat: '', ready: false });
  const hostStyles = () =>
    page.evaluate(() =>
      [...document.querySelectorAll('html, body, .dark, .dark *')].map((element) =>
        [...element.computedStyleMap()].map(([name, value]) => `${name}: ${value}`),
      ),
    );
  const before = await hostStyles();
  await page.evaluate(async () => {
    await import(`${location.origin}/web/loquat.js`);
    document.querySelector('main').append(document.createElement('loquat-chat'));
    document.querySelector('loquat-chat').setAttribute('endpoint', '/agent');
  });
  const chat = new Chat(page.locator('loquat-chat'), agent);
  await chat.exchange('Go', `- item $x$\n\n${fence('js', 'return 1')}`);
  await expect(chat.element.locator('math')).toBeVisible();
  expect(await hostStyles()).toEqual(before);
  await expect(chat.answers.locator('ul')).toHaveCSS('list-style-type', 'disclosure-closed');
});

test('a chat in a box with no height of its own is still usable', async ({ open, page, agent }) => {
  await open('<div><loquat-chat endpoint="/agent"></loquat-chat></div>');
  const chat = new Chat(page.locator('loquat-chat'), agent);
  await chat.exchange('Go', 'Answer');
  await expect(chat.answers).toBeInViewport({ ratio: 1 });
  expect((await chat.transcript.boundingBox()).height).toBeGreaterThan(300);
});
