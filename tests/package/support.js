// The fixtures of the package's tests.
import { rm } from 'node:fs/promises';
import { Chat, test as base } from '../browser/support/test.js';
import { Project } from './project.js';

export { expect, part } from '../browser/support/test.js';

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
export async function holdings(page) {
  const devtools = await page.context().newCDPSession(page);
  // A finalizer frees what WebAssembly holds, which frees more in the next round.
  for (let round = 0; round < 4; round++) {
    await page.evaluate(() => new Promise((resolve) => void setTimeout(resolve, 50)));
    await devtools.send('HeapProfiler.collectGarbage');
  }
  const { nodes, jsEventListeners: listeners } = await devtools.send('Memory.getDOMCounters');
  const { objectId } = (await devtools.send('Runtime.evaluate', { expression: 'HTMLElement.prototype' })).result;
  const { objects } = await devtools.send('Runtime.queryObjects', { prototypeObjectId: objectId });
  const count = 'function () { return this.filter((one) => Object.hasOwn(one, "constructor") === false && one.localName.startsWith("loquat-")).length }';
  const { result } = await devtools.send('Runtime.callFunctionOn', { objectId: objects.objectId, functionDeclaration: count, returnByValue: true });
  await devtools.detach();
  return { nodes, listeners, elements: result.value, workers: page.workers().length };
}
