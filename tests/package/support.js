// The fixtures of the package's tests.
import { rm } from 'node:fs/promises';
import { Chat, expect, test as base } from '../browser/support/test.js';
import { Project } from './project.js';

export { expect };

export const test = base.extend({
  project: [
    async ({}, use) => {
      const project = await Project.create();
      await use(project);
      await rm(project.folder, { recursive: true });
    },
    { scope: 'worker' },
  ],

  /** Opens a page that runs a bundle, under the strict policy and what a bundled worker adds to it. */
  openBundle: ({ site, open, page }, use) =>
    use(async (files, body = '') => {
      files.forEach((text, path) => site.files.set(path, text));
      site.policy += '; worker-src blob:';
      await page.addInitScript(exposeMemory);
      await open(body, { loquat: '/app/main.js', ready: false, style: 'loquat-chat { height: 600px }' });
      await page.waitForFunction(() => 'kit' in globalThis);
    }),

  /** The chat at this place among those of the page. */
  chatAt: ({ page, agent }, use) => use((index = 0) => new Chat(page.locator('loquat-chat').nth(index), agent)),
});

/** For tests that need no browser. */
export const nodeTest = test.extend({ problems: [({}, use) => use([]), { auto: true }] });

export const card = (run, activityType, content, messageId = activityType) => run.emit('ACTIVITY_SNAPSHOT', { messageId, activityType, content });

export const surface = (run, components, dataModel = {}) =>
  card(run, 'a2ui-surface', { operations: [{ version: '1.0', createSurface: { surfaceId: 's', components, dataModel } }] });

/** What the page holds once all garbage is gone. */
async function holdings(page, devtools) {
  // A finalizer frees what WebAssembly holds, which frees more in the next round.
  for (let round = 0; round < 3; round++) {
    await page.evaluate(() => new Promise((resolve) => void setTimeout(resolve, 50)));
    await devtools.send('HeapProfiler.collectGarbage');
  }
  const { nodes, jsEventListeners: listeners } = await devtools.send('Memory.getDOMCounters');
  return { nodes, listeners, workers: page.workers().length, bytes: await page.evaluate(() => globalThis.memory.buffer.byteLength) };
}

/** The elements are kept until the end, so that the most memory in use does not depend on when garbage is collected. */
async function cycleAndHold(count) {
  const held = [];
  const observer = new MutationObserver((records) => held.push(records));
  observer.observe(document.body, { childList: true, subtree: true });
  await globalThis.cycle(count);
  observer.disconnect();
  held.length = 0;
}

/** Has the page's `cycle` mount and unmount 200 times. The first rounds load code and size the heap. */
export async function expectNoLeak(page) {
  const devtools = await page.context().newCDPSession(page);
  const after = async (count) => (await page.evaluate(cycleAndHold, count), holdings(page, devtools));
  const { bytes, ...before } = await after(100);
  const { bytes: later, ...rest } = await after(100);
  expect(rest).toEqual(before);
  // One page of memory, or 655 bytes a chat.
  expect(later - bytes).toBeLessThanOrEqual(65_536);
}

function exposeMemory() {
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(Instance, given) {
      const instance = new Instance(...given);
      globalThis.memory ??= instance.exports.memory;
      return instance;
    },
  });
}
