// The store of the web files, as Node uses it. tests/package has the npm package.
import { execFile } from 'node:child_process';
import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { test as base } from '@playwright/test';
import { Site, WEB } from '../browser/support/site.js';

export { expect } from '@playwright/test';

const load = (name) => import(pathToFileURL(join(WEB, name)).href);

export const test = base.extend({
  createStore: async ({}, use) => use((await load('core.js')).createStore),
  scriptedTransport: async ({}, use) => use((await load('testing.js')).scriptedTransport),

  /** A store on a script, and its transport. */
  scripted: ({ createStore, scriptedTransport }, use) =>
    use(async (script, options) => {
      const transport = scriptedTransport(script, options);
      return [await createStore({ transport }), transport];
    }),

  site: async ({}, use) => {
    const site = await Site.start();
    await use(site);
    site.close();
  },

  /** Runs a program that imports the package by name. It must exit by itself. */
  runProgram: async ({}, use, { outputDir }) => {
    const installed = join(outputDir, 'node_modules/loquat');
    await cp(WEB, installed, { recursive: true });
    await writeFile(join(installed, 'package.json'), JSON.stringify({ type: 'module', exports: { './*': './*.js' } }));
    await use(async (source) => {
      const file = join(outputDir, 'program.mjs');
      await writeFile(file, source);
      return promisify(execFile)(process.execPath, ['--expose-gc', file], { env: {}, timeout: 30_000 });
    });
  },
});

/** The first snapshot that passes `check`: by default, the next in which no run is under way. */
export function until(store, check = ({ running }) => !running) {
  return new Promise((resolve) => {
    const look = () => check(store.snapshot()) && (off(), resolve(store.snapshot()));
    const off = store.subscribe(look);
    look();
  });
}

export const texts = ({ messages }) => messages.map(({ content }) => content);
