// A smoke test in the system's Firefox, over WebDriver BiDi.
import { existsSync } from 'node:fs';
import { firefox } from '@playwright/test';
import { FORM, create, show } from '../browser/support/a2ui.js';
import { MARK, fence, history, marksIn, paragraphs } from '../browser/support/content.js';
import { countColours, expect, test as base } from '../browser/support/test.js';

const executablePath = process.env.FIREFOX || ['/usr/bin/firefox-esr', '/usr/bin/firefox'].find((path) => existsSync(path));

const test = base.extend({
  browser: [
    async ({}, use) => {
      // No name resolves, so nothing leaves the machine.
      const firefoxUserPrefs = { 'network.dns.disabled': true };
      const browser = await firefox.launch({ channel: 'moz-firefox', executablePath, args: [], firefoxUserPrefs });
      await use(browser);
      await browser.close();
    },
    { scope: 'worker', timeout: 120_000 },
  ],
  permissions: [],
  // Firefox has no command to emulate these.
  colorScheme: null,
  contextOptions: { reducedMotion: null, forcedColors: null, contrast: null },
});

test('Firefox streams markdown, code and math, and stops', async ({ chat, page }) => {
  expect(await page.evaluate(() => navigator.userAgent)).toContain('Firefox');
  const run = (await chat.ask()).say('Some **bo');
  await expect(chat.answers.locator('strong')).toHaveText('bo');
  run.say(`ld** and $x^2$.\n\n${fence('js', 'return 1')}`);
  await expect(chat.answers.locator('math')).toBeVisible();
  await expect.poll(() => countColours(chat.answers.locator('pre'))).toBeGreaterThan(1);
  await chat.stopButton.click();
  await expect.poll(() => run.hungUp).toBe(true);

  const height = async () => (await chat.input.boundingBox()).height;
  const before = await height();
  await chat.input.fill('One\nTwo\nThree');
  await expect.poll(height).toBeGreaterThan(before + 30);
});

test('Firefox follows an answer, holds the place of a reader who scrolls up, and reaches the start', async ({ chat }) => {
  await chat.load(history(400));
  const run = (await chat.ask()).say(`${paragraphs(100)}First end`);
  await expect(chat.transcript.getByText('First end')).toBeInViewport();
  await chat.wheel(-400);
  await expect(chat.jumpButton).toBeVisible();
  await chat.rest();
  const landmark = (await chat.landmark(MARK)).last();
  const { y } = await landmark.boundingBox();
  run.say(`\n\n${'More.\n\n'.repeat(60)}Second end`).finish();
  await chat.idle();
  await chat.rest();
  expect(Math.abs((await landmark.boundingBox()).y - y)).toBeLessThan(2);

  await chat.scrollTo(0);
  await expect.poll(async () => marksIn((await chat.view()).text)[0]).toBe(0);
  expect(await chat.countElements()).toBeLessThan(1_500);
  await chat.jumpButton.click();
  await expect(chat.transcript.getByText('Second end')).toBeInViewport();
});

test('Firefox shows a surface and sends its action', async ({ chat, agent }) => {
  show(await chat.ask(), [create(FORM, { name: '', note: 'Ready' })]).finish();
  await chat.idle();
  await chat.element.getByLabel('Name', { exact: true }).pressSequentially('Ada');
  await chat.button('Book').click();
  expect(JSON.stringify((await agent.next()).input)).toContain('"who":"Ada"');
});
