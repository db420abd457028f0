import { paragraphs } from './support/content.js';
import { expect, part, setAttribute, test } from './support/test.js';

/** Records `loquat-navigate` as a host's router would, and gives a function that reads the record. */
async function route(page, { takes }) {
  await page.evaluate((cancels) => {
    window.routed = [];
    document.addEventListener('loquat-navigate', (event) => {
      window.routed.push(event.detail.href);
      if (cancels) event.preventDefault();
    });
  }, takes);
  return () => page.evaluate(() => window.routed);
}

test("a host's router can take internal links", async ({ page, site, chat }) => {
  const routed = await route(page, { takes: true });
  await chat.exchange('Go', `[**one**](/docs?a=1#b) [two](${site.origin}/full) [three](${site.origin}//host/path)`);
  await chat.element.getByRole('link', { name: 'one' }).click();
  await chat.element.getByRole('link', { name: 'two' }).press('Enter');
  await chat.element.getByRole('link', { name: 'three' }).click();
  expect(await routed()).toEqual(['/docs?a=1#b', '/full', '/host/path']);
  await expect(page).toHaveURL(`${site.origin}/`);
});

test('an internal link that no router takes is followed', async ({ page, site, openMarkdown }) => {
  site.files.set('/docs', '<h1>Docs</h1>');
  const markdown = await openMarkdown('[docs](docs)');
  await route(page, { takes: false });
  await markdown.getByRole('link').click();
  await expect(page).toHaveURL(`${site.origin}/docs`);
});

test('external links and modified clicks open a new tab, and pass the router by', async ({ page, context, site, otherSite, openMarkdown }) => {
  for (const each of [site, otherSite]) each.files.set('/docs', '<h1>Docs</h1>');
  const markdown = await openMarkdown(`[away](${otherSite.origin}/docs) [home](/docs) [mail](mailto:a@example.com)`);
  const routed = await route(page, { takes: true });
  await expect(part(markdown, 'external-link')).toHaveText(['away']);
  const [tab] = await Promise.all([context.waitForEvent('page'), markdown.getByText('away').click()]);
  await expect(tab).toHaveURL(`${otherSite.origin}/docs`);
  expect(await tab.evaluate(() => [window.opener, document.referrer])).toEqual([null, '']);
  await Promise.all([context.waitForEvent('page'), markdown.getByText('home').click({ modifiers: ['ControlOrMeta'] })]);
  expect(await routed()).toEqual([]);
});

test('a picture waits for a click, names its host, and stays loaded after scrolling away', async ({ site, otherSite, chat }) => {
  await chat.exchange('Go', `![Chart](${otherSite.origin}/chart.svg?q=1)\n\n![Local](/local.svg)`);
  const placeholders = part(chat.element, 'blocked-media');
  await expect(placeholders).toHaveText([`Chart Load from ${otherSite.host}`, `Local Load from ${site.host}`]);
  expect(otherSite.requests).toEqual([]);
  const [request] = await Promise.all([chat.page.waitForRequest(/chart/), placeholders.first().click()]);
  expect((await request.allHeaders()).referer).toBeUndefined();
  await expect(chat.element.getByRole('img', { name: 'Chart' })).toHaveJSProperty('naturalHeight', 300);
  await chat.exchange('Next', paragraphs(300));
  await expect(placeholders).toHaveCount(0);
  await chat.scrollTo(0);
  await expect(chat.element.getByRole('img', { name: 'Chart' })).toBeVisible();
  expect(site.requests).not.toContain('/local.svg');
});

test('loading a picture that is the label of a link does not follow the link', async ({ page, openMarkdown }) => {
  const markdown = await openMarkdown('[![Badge](/badge.svg)](/docs)');
  const routed = await route(page, { takes: true });
  await part(markdown, 'blocked-media').click();
  await expect(markdown.getByRole('img', { name: 'Badge' })).toBeVisible();
  expect(await routed()).toEqual([]);
});

test('inline data shows at once, and a picture that fails says so', async ({ site, openMarkdown }) => {
  const dot = `data:image/svg+xml;base64,${btoa('<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>')}`;
  const markdown = await openMarkdown(`![Dot](${dot}) ![Gone](/gone.png)`, 'allow-urls="/"');
  await expect(markdown.getByRole('img', { name: 'Dot' })).toHaveJSProperty('naturalHeight', 4);
  await expect(markdown).toContainText(`Gone could not be loaded from ${site.host}`);
});

test('allow-urls admits what is under a prefix, and nothing that only looks so', async ({ page, openMarkdown }) => {
  // These hosts exist only in this mock.
  await page.route(/\.test\b/, (request) => request.fulfill({ contentType: 'image/svg+xml', body: '<svg xmlns="http://www.w3.org/2000/svg"/>' }));
  const allowed = ['https://cdn.test/a.svg', 'HTTPS://CDN.test:443/b.svg', '/public/a.svg', 'https://files.test/shared/a.svg'];
  const refused = [
    'https://cdn.test.other.test/a.svg',
    'https://cdn.test@other.test/a.svg',
    'https://cdn.test:8443/a.svg',
    'http://cdn.test/a.svg',
    'https://other.test/?https://cdn.test/',
    '/public/../private/a.svg',
    '/public/%2e%2e/private/a.svg',
    '/public/..%2fprivate/a.svg',
    '/publicity/a.svg',
    'https://files.test/shared-secrets/a.svg',
  ];
  const text = [...allowed, ...refused].map((url) => `![\`${url}\`](${url})`).join('\n\n');
  const markdown = await openMarkdown(text, 'allow-urls=" https://cdn.test\n/public/ https://files.test/shared"');
  expect(await markdown.locator('img').evaluateAll((images) => images.map(({ alt }) => alt))).toEqual(allowed);
  await expect(part(markdown, 'blocked-media')).toHaveCount(refused.length);
});

test('allow-urls can be set later, and an empty one allows nothing', async ({ openChat }) => {
  const chat = await openChat('allow-urls=""');
  await chat.exchange('Go', '![Chart](/chart.svg)');
  await expect(part(chat.element, 'blocked-media')).toBeVisible();
  await setAttribute(chat.element, 'allow-urls', '/');
  await expect(chat.element.getByRole('img', { name: 'Chart' })).toBeVisible();
});
