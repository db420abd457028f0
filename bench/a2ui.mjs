// A templated list of 1,000 rows, beside the official renderer: main-thread CPU, in milliseconds.
// The argument is a folder in which `npm install @a2ui/lit @a2ui/web_core esbuild` has run.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { Site } from '../tests/browser/support/site.js';
import { median } from './answer.mjs';

const [ROWS, UPDATES, RUNS] = [1000, 20, 5];

/** @type {(kind: string, body: object) => object} */
const message = (kind, body) => ({ version: 'v0.9', [kind]: { surfaceId: 's', ...body } });
const FIRST = [
  message('createSurface', { catalogId: 'https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json' }),
  message('updateComponents', {
    components: [
      { id: 'root', component: 'List', children: { componentId: 'row', path: '/rows' } },
      { id: 'row', component: 'Row', children: ['name', 'count'] },
      { id: 'name', component: 'Text', text: { path: 'name' } },
      { id: 'count', component: 'Text', text: { path: 'count' } },
    ],
  }),
  message('updateDataModel', { value: { rows: Array.from({ length: ROWS }, (_, count) => ({ name: `Item ${count}`, count })) } }),
];

const OFFICIAL = `import { MessageProcessor } from '@a2ui/web_core/v0_9';
  import { basicCatalog } from '@a2ui/lit/v0_9';
  const processor = new MessageProcessor([basicCatalog]);
  processor.onSurfaceCreated((surface) => document.body.append(Object.assign(document.createElement('a2ui-surface'), { surface })));
  window.feed = (messages) => processor.processMessages(messages);`;
const SCRIPTS = {
  Loquat: `import '/web/loquat.js';
    const surface = document.body.appendChild(document.createElement('loquat-surface'));
    window.feed = (messages) => void (surface.operations = [...(surface.operations ?? []), ...messages]);`,
  '@a2ui/lit': execFileSync('npx', ['--no', '--', 'esbuild', '--bundle', '--minify', '--format=esm'], { cwd: process.argv[2], input: OFFICIAL, encoding: 'utf8', maxBuffer: 1e8 }),
};

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu'] });
const site = await Site.start();
site.policy = "script-src 'self' 'wasm-unsafe-eval'";

/**
 * The code has loaded before the clock starts.
 * @param {string} script
 */
async function measure(script) {
  site.files.set('/page.js', script).set('/', '<!doctype html><script type="module" src="/page.js"></script><body>');
  const page = await browser.newPage({ viewport: { width: 1000, height: 800 } });
  const devtools = await page.context().newCDPSession(page);
  const cpu = async () => {
    await sleep(200);
    const { metrics } = await devtools.send('Performance.getMetrics');
    return 1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? NaN);
  };
  /** @param {object[][]} batches Each is drawn in a frame of its own. */
  const spend = async (batches) => {
    const before = await cpu();
    await devtools.send('Runtime.evaluate', {
      awaitPromise: true,
      expression: `new Promise(async (done) => {
        for (const batch of ${JSON.stringify(batches)}) {
          await new Promise((next) => setTimeout(next));
          feed(batch);
          await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
        }
        done();
      })`,
    });
    return ((await cpu()) - before) / batches.length;
  };
  await page.goto(site.origin, { waitUntil: 'networkidle' });
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const first = await spend([FIRST]);
  const update = await spend(Array.from({ length: UPDATES }, (_, index) => [message('updateDataModel', { path: `/rows/${index}/name`, value: `New ${index}` })]));
  for (const text of [`Item ${ROWS - 1}`, `New ${UPDATES - 1}`]) await page.getByText(text, { exact: true }).first().waitFor({ state: 'attached' });
  await page.close();
  return [first, update];
}

/** @type {Record<string, number[][]>} */
const runs = {};
for (let run = 0; run < RUNS; run++) {
  for (const [name, script] of Object.entries(SCRIPTS)) (runs[name] ??= []).push(await measure(script));
}
/** @type {(own: number[][], index: number) => number} */
const figure = (own, index) => Number(median(own.map((pair) => pair[index])).toFixed(1));
console.table(Object.fromEntries(Object.entries(runs).map(([name, own]) => [name, { 'first render': figure(own, 0), 'one value': figure(own, 1) }])));
await browser.close();
site.close();
