// What the React and Angular wrappers add to the element's main-thread CPU, in milliseconds. It fails above a tenth.
import { rm } from 'node:fs/promises';
import { chromium } from '@playwright/test';
import { Site } from '../tests/browser/support/site.js';
import { Project } from '../tests/package/project.js';
import { deltas, events, median } from './answer.mjs';
import { cpuOfAnswer } from './cpu.mjs';

const RUNS = Number(process.argv[2] ?? 9);
const CASES = [
  { name: '10 KB, 500 deltas a second', pieces: deltas(10_000), gap: 2 },
  { name: '100 KB at once', pieces: deltas(100_000), gap: 0 },
];

/** The same page thrice: a chat with a card, a tool, and a line that says whether it is running. */
const PAGES = {
  'element.ts': `
    import { ready } from 'loquat';
    const [chat, line] = [document.createElement('loquat-chat'), document.createElement('p')];
    Object.assign(chat, { endpoint: '/agent', cards: { note() {} }, tools: { look: { handler: () => 1 } } });
    document.body.append(line, chat);
    await ready;
    chat.store?.subscribe(() => {
      const text = String(chat.store?.snapshot().running);
      if (line.textContent !== text) line.textContent = text;
    });`,
  'react.tsx': `
    import { Chat, ChatProvider, useFrontendTool, useSnapshot } from 'loquat/react';
    import { createRoot } from 'react-dom/client';
    function Page() {
      useFrontendTool({ name: 'look', handler: () => 1 });
      return <><p>{String(useSnapshot(({ running }) => running))}</p><Chat cards={{ note: () => null }} /></>;
    }
    createRoot(document.querySelector('bench-page')!).render(<ChatProvider endpoint="/agent"><Page /></ChatProvider>);`,
  'angular.ts': `
    import '@angular/compiler';
    import { Component, enableProdMode, inject } from '@angular/core';
    import { bootstrapApplication } from '@angular/platform-browser';
    import { LoquatCard, LoquatChat, LoquatStore, provideLoquat, registerFrontendTool } from 'loquat/angular';
    @Component({
      selector: 'bench-page',
      imports: [LoquatChat, LoquatCard],
      template: '<p>{{ store.running() }}</p><loquat-chat><ng-template loquatCard="note" /></loquat-chat>',
    })
    class Page {
      readonly store = inject(LoquatStore);
      constructor() { registerFrontendTool({ name: 'look', handler: () => 1 }); }
    }
    enableProdMode();
    bootstrapApplication(Page, { providers: [provideLoquat({ endpoint: '/agent' })] });`,
};

const project = await Project.create();
await project.compile(PAGES);
const names = Object.keys(PAGES).map((file) => file.split('.')[0]);
const bundles = await Promise.all(names.map((name) => project.bundle(`${name}.js`, 'production')));
await rm(project.folder, { recursive: true });

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu'] });
const site = await Site.start();
site.policy = "default-src 'self' 'unsafe-eval' data: blob:";

/** What a framework leaves from its start is no cost of the answer. */
const collectGarbage = (page) => page.requestGC();

async function measure(bundle, answer) {
  site.files = new Map(bundle).set('/', '<!doctype html><script type="module" src="/app/main.js"></script><bench-page></bench-page>');
  return cpuOfAnswer(browser, site, events('ag-ui', answer.pieces), answer.gap, collectGarbage);
}

const table = {};
for (const answer of CASES) {
  const runs = names.map(() => []);
  // The pages take turns, so that a slow spell of the machine is shared between them.
  for (let run = 0; run < RUNS; run++) {
    for (const [index, bundle] of bundles.entries()) runs[index].push(await measure(bundle, answer));
  }
  const [alone, ...wrapped] = runs.map(median);
  const shown = (spent) => `${Math.round(spent)} (${Math.round(100 * (spent / alone - 1))}%)`;
  table[answer.name] = Object.fromEntries([Math.round(alone), ...wrapped.map(shown)].map((figure, index) => [names[index], figure]));
  if (Math.max(...wrapped) > 1.1 * alone) process.exitCode = 1;
}
console.table(table);
await browser.close();
site.close();
