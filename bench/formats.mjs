// What the same answer costs the element in each wire format: main-thread CPU, in milliseconds.
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { Site } from '../tests/browser/support/site.js';
import { LAST_WORDS, PROTOCOLS, deltas, events, median } from './answer.mjs';

const CASES = [
  { name: '10 KB, 500 deltas a second', pieces: deltas(10_000), gap: 2, runs: 5 },
  { name: '100 KB at once', pieces: deltas(100_000), gap: 0, runs: 9 },
];

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu'] });
const site = await Site.start();

/**
 * @param {string} protocol
 * @param {(typeof CASES)[number]} answer
 */
async function measure(protocol, { pieces, gap }) {
  const frames = events(protocol, pieces);
  const written = new Promise((resolve) => {
    site.agent.accept = async (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      const start = performance.now();
      for (const [index, frame] of (gap ? frames : [frames.join('')]).entries()) {
        const wait = start + index * gap - performance.now();
        if (wait > 0) await sleep(wait);
        response.write(frame);
      }
      response.end(resolve);
    };
  });
  site.files.set('/', `<!doctype html><script type="module" src="/web/loquat.js"></script><loquat-chat endpoint="/agent" protocol="${protocol}"></loquat-chat>`);
  const page = await browser.newPage({ viewport: { width: 1000, height: 800 } });
  const devtools = await page.context().newCDPSession(page);
  const cpu = async () => {
    await sleep(300);
    const { metrics } = await devtools.send('Performance.getMetrics');
    return 1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? NaN);
  };
  await page.goto(site.origin);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.locator('.send').waitFor();
  await page.locator('textarea').fill('Go');
  const before = await cpu();
  await page.keyboard.press('Enter');
  await written;
  const spent = (await cpu()) - before;
  await page.getByText(LAST_WORDS).waitFor();
  await page.close();
  return spent;
}

/** @type {Record<string, Record<string, number>>} */
const table = {};
for (const answer of CASES) {
  const runs = PROTOCOLS.map(() => /** @type {number[]} */ ([]));
  // The formats take turns, so that a slow spell of the machine is shared between them.
  for (let run = 0; run < answer.runs; run++) {
    for (const [index, protocol] of PROTOCOLS.entries()) runs[index].push(await measure(protocol, answer));
  }
  table[answer.name] = Object.fromEntries(PROTOCOLS.map((protocol, index) => [protocol, Math.round(median(runs[index]))]));
}
console.table(table);
await browser.close();
site.close();
