// What the same answer costs the element in each wire format, and in threads of two lengths: main-thread CPU, in milliseconds.
import { chromium } from '@playwright/test';
import { Site } from '../tests/browser/support/site.js';
import { PROTOCOLS, deltas, events, median } from './answer.mjs';
import { cpuOfAnswer } from './cpu.mjs';

const CASES = [
  { name: '10 KB, 500 deltas a second', pieces: deltas(10_000), gap: 2, runs: 5 },
  { name: '100 KB at once', pieces: deltas(100_000), gap: 0, runs: 9 },
];

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu'] });
const site = await Site.start();

/**
 * @param {string} protocol
 * @param {(typeof CASES)[number]} answer
 * @param {number} earlier How many messages the thread already has.
 */
async function measure(protocol, { pieces, gap }, earlier = 0) {
  site.files.set('/', `<!doctype html><script type="module" src="/web/loquat.js"></script><loquat-chat endpoint="/agent" protocol="${protocol}"></loquat-chat>`);
  const messages = Array.from({ length: earlier }, (_, id) => ({ id: `old${id}`, role: id % 2 ? 'assistant' : 'user', content: `Message ${id}. `.repeat(1 + (id % 30)) }));
  const hydrate = (page) => page.locator('loquat-chat').evaluate((chat, history) => chat.hydrate(history), messages);
  return cpuOfAnswer(browser, site, events(protocol, pieces), gap, hydrate);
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

const lengths = { 10: /** @type {number[]} */ ([]), 5000: /** @type {number[]} */ ([]) };
for (let run = 0; run < CASES[0].runs; run++) {
  for (const [length, runs] of Object.entries(lengths)) runs.push(await measure('ag-ui', CASES[0], Number(length)));
}
console.table(Object.fromEntries(Object.entries(lengths).map(([length, runs]) => [`after ${length} messages`, Math.round(median(runs))])));
await browser.close();
site.close();
