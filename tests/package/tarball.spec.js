// The package as a whole, and whether what it declares is what it does.
import { readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT, TARBALL, TOOLS, run } from './project.js';
import { expect, nodeTest as test } from './support.js';

test('publint finds nothing', () => run(join(TOOLS, '.bin/publint'), ['run', TARBALL, '--strict']));

test('every entry has its types', () =>
  run(join(TOOLS, '.bin/attw'), [TARBALL, '--profile', 'esm-only', '--no-definitely-typed', '--exclude-entrypoints', 'studio.css']));

test('it has no dependency and no install script, and its root is the plain download', async ({ project }) => {
  const { dependencies, scripts } = JSON.parse(await readFile(join(project.package, 'package.json'), 'utf8'));
  expect([dependencies, scripts]).toEqual([undefined, undefined]);
  expect(await readdir(project.package)).toEqual(expect.arrayContaining([...(await readdir(join(ROOT, 'dist/web'))), 'LICENSE-MIT', 'README.md']));
});

test('every entry can be imported on a server, where React renders the attributes', async ({ project }) => {
  const { exports } = JSON.parse(await readFile(join(project.package, 'package.json'), 'utf8'));
  const entries = Object.keys(exports).filter((entry) => exports[entry].endsWith('.js')).map((entry) => `loquat${entry.slice(1)}`);
  const { stdout, stderr } = await project.run(`
    import '@angular/compiler';
    import { createElement as h } from 'react';
    import { renderToString } from 'react-dom/server';
    import { Chat, ChatProvider, useSnapshot } from 'loquat/react';
    for (const entry of ${JSON.stringify(entries)}) await import(entry);
    await (await import('loquat')).ready;
    const Count = () => useSnapshot().messages.length;
    console.log(renderToString(h(Chat, { endpoint: '/a', allowUrls: '/b', rail: true, open: false, headers: { key: 'secret' } }, h(Count))));
    renderToString(h(ChatProvider, {}, h(Chat), h(Count)));
  `);
  expect([stdout, stderr]).toEqual(['<loquat-chat allow-urls="/b" rail="">0</loquat-chat>\n', '']);
});

test('the manifest has every event that the elements send, and types for what they take', async ({ project }) => {
  const [{ declarations }] = JSON.parse(await readFile(join(project.package, 'custom-elements.json'), 'utf8')).modules;
  const chat = declarations.find(({ tagName }) => tagName === 'loquat-chat');
  const sources = join(ROOT, 'crates/loquat-ui/src');
  const files = (await readdir(sources, { recursive: true })).filter((name) => name.endsWith('.rs'));
  const code = (await Promise.all(files.map((name) => readFile(join(sources, name), 'utf8')))).join('');
  const sent = [...code.matchAll(/\bemit(?:_later)?\([^;]*/g)].flatMap(([call]) => call.match(/(?<=")loquat-[a-z-]+(?=")/g) ?? []);
  expect(chat.events.map(({ name }) => name)).toEqual(expect.arrayContaining([...new Set(sent)]));
  expect(sent.length).toBeGreaterThan(10);

  const { LoquatChat } = await project.import('loquat');
  const unlisted = LoquatChat.observedAttributes.filter((name) => !chat.attributes.some((attribute) => attribute.name === name));
  expect(unlisted).toEqual(['lang', 'for']);
  expect(chat.attributes).toContainEqual(expect.objectContaining({ name: 'layout', type: { text: expect.stringContaining("'popup'") } }));
  expect(chat.members).toContainEqual(expect.objectContaining({ kind: 'method', name: 'send' }));
});

test('both wrappers have every element, and the stand-in for a snapshot is an empty one', async ({ project }) => {
  const { stdout } = await project.run(`
    import '@angular/compiler';
    import { createStore } from 'loquat/core';
    import { LOADING } from './node_modules/loquat/esm/lib/binding.js';
    const [react, angular] = await Promise.all(['loquat/react', 'loquat/angular'].map(async (entry) => Object.keys(await import(entry))));
    console.log(JSON.stringify({ react, angular, standIn: LOADING.snapshot(), empty: (await createStore({})).snapshot() }));
  `);
  const { react, angular, standIn, empty } = JSON.parse(stdout);
  const [{ declarations }] = JSON.parse(await readFile(join(project.package, 'custom-elements.json'), 'utf8')).modules;
  const names = declarations.map(({ name }) => name);
  expect(angular).toEqual(expect.arrayContaining(names));
  expect(react).toEqual(expect.arrayContaining(names.map((name) => name.replace('Loquat', '').replace('Provider', 'ChatProvider'))));
  expect(standIn).toEqual({ ...empty, threadId: '', loading: true });
});

test('a store and its snapshot have the members that are declared', async ({ project }) => {
  const declarations = await readFile(join(project.package, 'esm/src/core.d.ts'), 'utf8');
  const declared = (type) => new RegExp(`^export type ${type} = \\{$(.*?)^\\};`, 'ms').exec(declarations)[1].match(/(?<=^ {4})\w+/gm).toSorted();
  const store = await (await project.import('loquat/core')).createStore({});
  expect(Object.keys(store).filter((name) => !/^(__|free$|constructor$)/.test(name)).toSorted()).toEqual(declared('Store'));
  expect(Object.keys(store.snapshot()).toSorted()).toEqual(declared('Snapshot'));
});
