import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './support/test.js';

const violations = async (page) => (await new AxeBuilder({ page }).withTags(['wcag2a', 'wcag2aa', 'wcag21aa']).analyze()).violations;
const settled = (locator) => locator.evaluate((element) => Promise.all(element.getAnimations().map(({ finished }) => finished)));
const useContent = (page, run) => page.evaluate(`import('/web/content.js').then(${run})`);

test("an icon button's name is a tooltip, by pointer and by keyboard", async ({ page, chat }) => {
  await chat.exchange('Go', 'Answer');
  const [copy, tooltip] = [chat.button('Copy message').last(), page.getByRole('tooltip')];
  await copy.hover();
  await expect(tooltip).toHaveText('Copy message');
  await expect(copy).not.toHaveAttribute('title');
  await page.keyboard.press('Escape');
  await expect(tooltip).toHaveCount(0);
  await page.mouse.move(0, 0);
  await expect(copy).toHaveAttribute('title', 'Copy message');
  await copy.focus();
  await page.keyboard.press('Tab');
  await expect(tooltip).toHaveText(await chat.element.locator(':focus').getAttribute('aria-label'));
  await chat.input.focus();
  await expect(tooltip).toHaveCount(0);
});

test("a host's tooltip is text, stays in view, can be read, and goes with its target", async ({ page, open }) => {
  await open(`<button data-tooltip="<b>Bold</b> ${'and long '.repeat(30)}">Edge</button>`);
  await useContent(page, ({ enhance }) => void (window.undo = enhance(document.body)));
  const [button, tooltip] = [page.getByRole('button'), page.getByRole('tooltip')];
  await button.hover();
  await expect(tooltip).toContainText('<b>Bold</b>');
  await expect(tooltip).toBeInViewport({ ratio: 1 });
  await expect(button).toHaveAccessibleDescription(/Bold/);
  await settled(tooltip);
  expect(await violations(page)).toEqual([]);
  await button.evaluate((element) => (element.dataset.tooltip = 'Changed'));
  await expect(tooltip).toHaveText('Changed');
  await button.evaluate((element) => element.remove());
  await expect(page.locator('loquat-overlay')).toHaveCount(0);
});

test('the lightbox goes through the shown pictures of a reply, and fetches no other', async ({ page, openChat, site }) => {
  const chat = await openChat('allow-urls="/ok/"');
  await chat.exchange('Earlier', '![Old](/ok/old.svg)');
  await chat.exchange('Go', '![One](/ok/1.svg) ![Secret](/secret.svg) ![Two](/ok/2.svg)');
  const [opener, box] = [chat.answers.getByRole('img', { name: 'Two' }), page.getByRole('dialog', { name: 'Picture' })];
  await opener.press('Enter');
  await expect(box.getByRole('status')).toHaveText('2 / 2Two');
  await settled(box);
  expect(await violations(page)).toEqual([]);
  await page.keyboard.press('ArrowRight');
  await expect(box.getByRole('img')).toHaveAttribute('src', `${site.origin}/ok/1.svg`);
  await box.getByRole('img').click();
  await expect(box.getByRole('button', { name: 'Actual size' })).toHaveAttribute('aria-pressed', 'true');
  await page.keyboard.press('Escape');
  await expect(box).toHaveCount(0);
  await expect(opener).toBeFocused();
  expect(site.requests).not.toContain('/secret.svg');

  await chat.answers.getByRole('button', { name: /Secret/ }).click();
  await expect(box).toHaveCount(0);
  await chat.answers.getByRole('img', { name: 'Secret' }).click();
  await expect(box.getByRole('status')).toHaveText('2 / 3Secret');
  await page.mouse.click(5, 400);
  await expect(box).toHaveCount(0);
});

test('a linked picture is a link, and the lightbox leaves a popup open', async ({ page, openChat }) => {
  const chat = await openChat('allow-urls="/" layout="popup" open lang="de" dir="rtl"');
  await chat.call('send', 'Los');
  (await chat.agent.next()).say('[![Link](/1.svg)](#there) ![Bild](/2.svg)').finish();
  await chat.answers.getByRole('img', { name: 'Link' }).click();
  await expect(page).toHaveURL(/#there$/);
  await chat.answers.getByRole('img', { name: 'Bild' }).click();
  await page.getByRole('button', { name: 'Nächstes Bild' }).click();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog', { name: 'Bild' })).toHaveCount(0);
  await expect(chat.answers).toBeVisible();
});

test('a host opens the lightbox from code, also over its own modal dialog', async ({ page, open }) => {
  await open('<dialog><button>Mine</button></dialog>');
  await useContent(page, ({ openLightbox }) => {
    document.querySelector('dialog').showModal();
    openLightbox([]);
    openLightbox([{ src: '/a.svg' }, { src: '/b.svg', alt: 'B' }], 9);
  });
  await expect(page.getByRole('img', { name: 'B' })).toBeVisible();
  await page.getByRole('button', { name: 'Close' }).click();
  await expect(page.locator('loquat-overlay')).toHaveCount(0);
  await expect(page.getByRole('button', { name: 'Mine' })).toBeFocused();
});

test("a host's scroller follows its end until the reader scrolls up", async ({ page, open }) => {
  await open('<div id="log"><pre></pre></div>', { style: '#log { height: 200px; overflow: auto; scroll-behavior: smooth }' });
  await useContent(page, ({ stickToBottom }) => {
    window.sticky = stickToBottom(document.querySelector('#log'));
    addEventListener('loquat-follow', (event) => (window.following = event.detail.following));
  });
  const log = page.locator('#log');
  const distance = () => log.evaluate((element) => Math.round(element.scrollHeight - element.clientHeight - element.scrollTop));
  const grow = () => log.evaluate(async (element) => {
    [...element.querySelectorAll('pre')].at(-1).append('line\n'.repeat(50));
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  });
  const following = () => page.evaluate(() => window.following);
  await grow();
  await expect.poll(distance).toBe(0);
  await log.evaluate((element) => (element.firstChild.style.paddingTop = '300px'));
  await expect.poll(distance).toBe(0);

  await log.evaluate((element) => element.append(document.createElement('p'), 'text', document.createElement('pre')));
  await log.evaluate((element) => (element.querySelector('p').style.height = '300px'));
  await expect.poll(distance).toBe(0);

  await log.hover();
  await page.mouse.wheel(0, -10);
  await expect.poll(distance).toBe(10);
  await log.evaluate((element) => element.firstChild.prepend('above\n'.repeat(5)));
  await grow();
  expect([await following(), (await distance()) > 500]).toEqual([false, true]);
  await page.mouse.wheel(0, (await distance()) - 100);
  await expect.poll(following).toBe(true);
  await expect.poll(distance).toBe(100);
  await grow();
  await expect.poll(distance).toBe(0);

  await page.evaluate(() => window.sticky.stop());
  await grow();
  expect(await distance()).toBeGreaterThan(500);
});
