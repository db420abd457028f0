// A smoke test in the system's Firefox. Playwright drives only a build of its own, so Puppeteer speaks WebDriver BiDi to it.
import { existsSync } from 'node:fs';
import { test as base, expect } from '@playwright/test';
import { launch } from 'puppeteer-core';
import { FORM, create, show } from '../browser/support/a2ui.js';
import { fence, history, mark, paragraphs } from '../browser/support/content.js';
import { Site } from '../browser/support/site.js';

const executablePath = process.env.FIREFOX || ['/usr/bin/firefox-esr', '/usr/bin/firefox'].find((path) => existsSync(path));
const PAGE = '<!doctype html><link rel="stylesheet" href="/host.css"><script type="module" src="/web/loquat.js"></script><loquat-chat endpoint="/agent"></loquat-chat>';

class Chat {
  constructor(tab, agent) {
    Object.assign(this, { tab, agent });
  }

  /** What `read` makes of the elements in the chat that match. */
  read(selector, read, ...values) {
    return this.tab.$$eval(`loquat-chat >>> ${selector}`, read, ...values);
  }

  texts(selector) {
    return this.read(selector, (all) => all.map((element) => element.textContent));
  }

  find(selector) {
    return this.tab.waitForSelector(`loquat-chat >>> ${selector}`, { visible: true });
  }

  async click(selector) {
    await (await this.find(selector)).click();
  }

  async ask() {
    await this.find('[data-action=send]');
    await (await this.find('textarea')).type('Hello\n');
    return this.agent.next();
  }

  /** Once nothing has moved for a few frames: the top of each paragraph or message in view, by its text. */
  view() {
    return this.read('.transcript', async ([scroller]) => {
      for (let still = 0, last; still < 20; last = scroller.scrollTop) {
        await new Promise(requestAnimationFrame);
        still = scroller.scrollTop === last ? still + 1 : 0;
      }
      const { top, bottom } = scroller.getBoundingClientRect();
      const tops = [...scroller.querySelectorAll('p, .bubble')].map((text) => [text.textContent, text.getBoundingClientRect().top]);
      return Object.fromEntries(tops.filter(([, y]) => y >= top && y < bottom));
    });
  }
}

const test = base.extend({
  firefox: [
    async ({}, use) => {
      // No name resolves, so nothing leaves the machine.
      const firefox = await launch({ browser: 'firefox', executablePath, extraPrefsFirefox: { 'network.dns.disabled': true } });
      await use(firefox);
      await firefox.close();
    },
    { scope: 'worker', timeout: 120_000 },
  ],
  async chat({ firefox }, use) {
    const [site, tab, problems] = [await Site.start(), await firefox.newPage(), []];
    site.files.set('/', PAGE).set('/host.css', 'html, body { height: 100%; margin: 0 }');
    tab.on('pageerror', (error) => problems.push(error.message));
    await tab.goto(site.origin);
    await use(new Chat(tab, site.agent));
    await tab.close();
    site.close();
    expect(problems).toEqual([]);
  },
});

test('Firefox streams markdown, code and math, stops, and grows the composer', async ({ chat }) => {
  const run = (await chat.ask()).say('Some **bo');
  await expect.poll(() => chat.texts('strong')).toEqual(['bo']);
  run.say(`ld** and $x^2$.\n\n${fence('js', 'return 1')}`);
  await expect.poll(() => chat.texts('math msup')).toHaveLength(1);
  await expect.poll(() => chat.texts('pre .t1')).toEqual([expect.stringContaining('return')]);
  await chat.click('[data-action=stop]');
  await expect.poll(() => run.hungUp).toBe(true);

  const height = () => chat.read('textarea', ([input]) => input.offsetHeight);
  const before = await height();
  await (await chat.find('textarea')).type('Many words. '.repeat(15));
  await expect.poll(height).toBeGreaterThan(before);
});

test('Firefox follows an answer, holds the place of a reader who scrolls up, and reaches the start', async ({ chat }) => {
  (await chat.ask()).snapshot(history(400)).finish();
  await expect.poll(() => chat.view()).toHaveProperty([`Message ${mark(399)}`]);
  const run = (await chat.ask()).say(`${paragraphs(100)}First end`);
  await expect.poll(() => chat.view()).toHaveProperty('First end');

  await chat.tab.mouse.move(400, 200);
  await chat.tab.mouse.wheel({ deltaY: -400 });
  await chat.find('.jump');
  const [landmark, top] = Object.entries(await chat.view())[2];
  run.say(`\n\n${'More.\n\n'.repeat(60)}Second end`).finish();
  await chat.find('[data-action=send]');
  expect(Math.abs((await chat.view())[landmark] - top)).toBeLessThan(2);

  await (await chat.find('.transcript')).press('Home');
  await expect.poll(() => chat.view()).toHaveProperty([`Message ${mark(0)}`]);
  expect(await chat.read('*', (all) => all.length)).toBeLessThan(1_500);
  await chat.click('.jump');
  await expect.poll(() => chat.view()).toHaveProperty('Second end');
});

test('Firefox shows a surface and sends its action', async ({ chat }) => {
  show(await chat.ask(), [create(FORM, { name: '', note: 'Ready' })]).finish();
  await (await chat.find('[part~=surface] input')).type('Ada');
  await chat.click('[part~=surface] button');
  expect(JSON.stringify((await chat.agent.next()).input)).toContain('"who":"Ada"');
});
