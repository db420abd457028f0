// A real browser's rules against guests and their uploads.
import { expect } from '@playwright/test';
import { startLoquat } from '../agents/start.js';
import { Site } from '../browser/support/site.js';
import { test } from './fixture.js';

const PIXEL = 'R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==';

/** A page on `localhost`, which is another site than `127.0.0.1`. */
async function startShop() {
  const site = await Site.start();
  site.files.set('/', '<title>Shop</title>');
  return { origin: site.origin.replace('127.0.0.1', 'localhost'), stop: () => site.close() };
}

/** Uploads from the page, and returns the file's URL. */
function upload(page, { origin }, type, content) {
  const send = async ([url, mime, bytes]) => {
    const body = new Blob([Uint8Array.from(bytes)], { type: mime });
    const response = await fetch(url, { method: 'POST', body, credentials: 'include' });
    return `${url}/${(await response.json()).assetId}`;
  };
  return page.evaluate(send, [`${origin}/threads/t/attachments`, type, [...Buffer.from(content)]]);
}

function shows(page, url) {
  return page.evaluate((src) => Object.assign(new Image(), { src }).decode().then(() => true, () => false), url);
}

test('a guest of an embed on another site is known again, with third-party cookies blocked', async ({ start, browser, page }) => {
  const shop = await start(startShop());
  const loquat = await start(startLoquat(['--guests', '--allow-origin', shop.origin]));
  await page.goto(shop.origin);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Network.enable');
  await devtools.send('Network.setCookieControls', { enableThirdPartyCookieRestriction: true });
  await page.reload();
  const url = await upload(page, loquat, 'image/gif', Buffer.from(PIXEL, 'base64'));
  await page.reload();
  expect(await shows(page, url)).toBe(true);

  const stranger = await browser.newPage();
  await stranger.goto(shop.origin);
  expect(await shows(stranger, url)).toBe(false);
  await stranger.close();
});

test('a guest of the app is known again after a link from another site', async ({ start, page }) => {
  const shop = await start(startShop());
  const loquat = await start(startLoquat(['--guests']));
  await page.goto(loquat.origin);
  const url = await upload(page, loquat, 'image/gif', Buffer.from(PIXEL, 'base64'));
  await page.goto(shop.origin);
  await page.evaluate((target) => void setTimeout(() => location.assign(target)), loquat.origin);
  await page.waitForURL(`${loquat.origin}/**`);
  expect(await shows(page, url)).toBe(true);
});

const SCRIPT = "<script>localStorage.ran = 'yes'</script>";
const SVG = `<svg xmlns="http://www.w3.org/2000/svg">${SCRIPT}</svg>`;

for (const [type, content] of [['text/html', SCRIPT], ['image/svg+xml', SVG], ['video/other+xml', SVG]]) {
  test(`an upload of ${type} is saved and not run, by its URL or as a blob`, async ({ start, page }) => {
    const loquat = await start(startLoquat());
    // This page has no policy of its own to stop a blob's script.
    await page.goto(`${loquat.origin}/healthz`);
    const url = await upload(page, loquat, type, content);
    const blob = await page.evaluate(async (file) => URL.createObjectURL(await (await fetch(file)).blob()), url);
    const save = (target) => Promise.all([page.waitForEvent('download'), page.evaluate((to) => location.assign(to), target)]);
    await save(url);
    await save(blob);
    expect(await page.evaluate(() => localStorage.ran)).toBeUndefined();
  });
}

test('an uploaded script does not pass for one of the app', async ({ start, page }) => {
  const loquat = await start(startLoquat());
  await page.goto(loquat.url);
  const url = await upload(page, loquat, 'text/javascript', 'export {};');
  expect(await page.evaluate((file) => import(file).then(() => 'ran', () => 'refused'), url)).toBe('refused');
});
