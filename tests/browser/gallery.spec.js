import AxeBuilder from '@axe-core/playwright';
import { startLoquat } from '../agents/start.js';
import { expect, test } from './support/test.js';

test.use({ viewport: { width: 1300, height: 700 }, contextOptions: { reducedMotion: 'reduce' } });

let loquat;
test.beforeAll(async () => void (loquat = await startLoquat()));
test.afterAll(() => loquat.stop());

/** Runs in the page: the titles of the scenes that do not yet show what they are about. */
const lacking = (frames) => frames
  .filter((frame) => ![...frame.querySelectorAll('*')].some((element) => element.shadowRoot?.querySelector(frame.dataset.shows)))
  .map((frame) => frame.closest('article').firstChild.textContent);

test('the gallery shows every element and each scene, accessibly, and fetches nothing from elsewhere', async ({ page }) => {
  test.slow();
  const foreign = [];
  page.on('request', (request) => request.url().startsWith(loquat.origin) || foreign.push(request.url()));
  await page.addInitScript(() => {
    const define = customElements.define.bind(customElements);
    window.defined = [];
    customElements.define = (name, element) => window.defined.push(name) && define(name, element);
  });
  await page.goto(`${loquat.origin}/gallery`);
  await expect(page.locator('article').first()).toBeVisible();
  // A scene is played once it nears the viewport.
  for (const pair of await page.locator('.pair').all()) {
    await pair.evaluate((element) => element.scrollIntoView());
    await expect.configure({ soft: true }).poll(() => pair.locator('> *').evaluateAll(lacking), { intervals: [30, 100] }).toEqual([]);
  }
  expect(await page.evaluate(() => window.defined.filter((name) => !document.querySelector(name)))).toEqual([]);
  expect(foreign).toEqual([]);
  expect(await page.evaluate(() => document.activeElement.localName)).toBe('body');
  expect((await new AxeBuilder({ page }).withTags(['wcag2a', 'wcag2aa']).analyze()).violations).toEqual([]);
});

test('the demo links to the gallery, which has the studio preset in both languages and directions', async ({ page }) => {
  await page.goto(loquat.origin);
  await page.getByRole('link', { name: 'Gallery' }).click();
  for (const name of ['Studio', 'Deutsch', 'RTL']) await page.getByLabel(name).check();
  const chats = page.locator('article').first().locator('loquat-chat');
  await expect(chats.getByRole('textbox', { name: 'Nachricht' })).toHaveCount(2);
  await expect(chats.first()).toHaveCSS('direction', 'rtl');
  await expect(chats.first()).toHaveCSS('background-color', 'rgb(251, 252, 253)');
  await expect(chats.last()).toHaveCSS('background-color', 'rgb(15, 18, 23)');
  expect((await new AxeBuilder({ page }).withTags(['wcag2aa']).analyze()).violations).toEqual([]);
});
