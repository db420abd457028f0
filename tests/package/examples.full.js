// Each example as its user has it: outside the checkout, with the tarball installed, and its own pinned tools.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, delimiter, extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { Chat, expect as briefly, test as base } from '../browser/support/test.js';
import { ROOT, TARBALL, run } from './project.js';

/** A development server compiles on the first request. */
const expect = briefly.configure({ timeout: 60_000 });

const env = {
  ...process.env,
  PATH: [process.env.LOQUAT_NODE_FOLDER, process.env.PATH].filter(Boolean).join(delimiter),
  NEXT_TELEMETRY_DISABLED: '1',
  NG_CLI_ANALYTICS: 'false',
};

async function listen(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

const test = base.extend({
  /** Installs an example, and gives what can be done with it. */
  install: async ({ page, problems }, use) => {
    const cwd = await mkdtemp(join(tmpdir(), 'loquat-example-'));
    const stops = [];
    const npm = (...words) => run('npm', words, { cwd, env });
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));

    /** Runs a script of the example, and opens the page that it serves. */
    async function serve(script, ...words) {
      const probe = await listen();
      const { port } = probe.address();
      await once(probe.close(), 'close');
      const options = { cwd, env: { ...env, PORT: port }, detached: true };
      const child = spawn('npm', ['run', script, '--', ...words, '--port', port], options);
      const closed = once(child, 'close');
      stops.push(() => (child.exitCode === null && process.kill(-child.pid), closed));
      let printed = '';
      for (const output of [child.stdout, child.stderr]) output.on('data', (text) => (printed += stripVTControlCharacters(String(text))));
      await expect.poll(() => printed, { timeout: 180_000 }).toContain(`http://127.0.0.1:${port}`);
      await page.goto(`http://127.0.0.1:${port}`);
    }

    /** Serves a build's files, with the example's agent. */
    async function serveFolder(folder) {
      const load = (path) => import(pathToFileURL(join(cwd, path)).href);
      const agent = (await load('node_modules/loquat/esm/lib/node.js')).toNodeListener((await load('agent.js')).agent);
      const server = await listen(async (request, response) => {
        if (request.url === '/agent') return agent(request, response);
        const type = { '.js': 'text/javascript', '.css': 'text/css' }[extname(request.url)];
        const bytes = await readFile(join(cwd, folder, type ? request.url : 'index.html'));
        return response.writeHead(200, { 'content-type': type ?? 'text/html' }).end(bytes);
      });
      stops.push(() => server.close().closeAllConnections());
      await page.goto(`http://127.0.0.1:${server.address().port}`);
    }

    await use(async (name) => {
      const isOwn = (path) => !/^(node_modules|dist|\.next|\.angular)$/.test(basename(path));
      await cp(join(ROOT, 'examples', name), cwd, { recursive: true, filter: isOwn });
      await npm('install', '--no-audit', '--no-fund', '--prefer-offline', '--ignore-scripts', TARBALL);
      const build = async () => expect(Object.values(await npm('run', 'build')).join('')).not.toMatch(/^\W*warning\b/im);
      return { build, serve, serveFolder };
    });
    await page.close();
    await Promise.all(stops.map((stop) => stop()));
    await rm(cwd, { recursive: true, maxRetries: 5 });
  },
});

async function ask(page, prompt) {
  await page.getByRole('button', { name: prompt }).click({ timeout: 120_000 });
  return new Chat(page.locator('loquat-chat'));
}

/** Ends a conversation, which a worker must have read. */
async function finish(page, name) {
  expect(await page.evaluate(() => performance.getEntriesByType('resource').filter((entry) => /\/(agent|chat)$/.test(entry.name)))).toEqual([]);
  await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
  await page.goto('about:blank');
}

test('the HTML example shows its card', async ({ page, install }) => {
  await (await install('html')).serve('start');
  const chat = await ask(page, 'Are the loquats ripe?');
  await expect(chat.answers).toContainText('another week');
  await expect(page.getByRole('meter', { name: 'South tree' })).toBeVisible();
  await finish(page, 'served');
});

test('the React example works in Vite, built and in development', async ({ page, install }) => {
  const { build, serve } = await install('react');
  await build();
  for (const script of ['start', 'dev']) {
    await serve(script, '--host', '127.0.0.1');
    const chat = await ask(page, 'What is in season?');
    // The lazy modules are found too.
    await expect(chat.answers.locator('math')).toBeVisible();
    await expect(chat.answers.locator('pre span[class]').first()).toBeVisible();
    await expect(page.locator('.offer')).toContainText('€4.50');
    await page.getByLabel('Currency').selectOption('USD');
    await expect(page.locator('.offer')).toContainText('$4.50');
    await page.getByRole('button', { name: 'Add', exact: true }).click();
    await expect(chat.answers.last()).toHaveText('Done. Your basket holds 1.');
    await expect(page.getByRole('list', { name: 'Basket' })).toHaveText('Loquats');
    await finish(page, script);
  }
});

test("the Angular example works in Angular's CLI, built and served", async ({ page, install }) => {
  const { build, serve, serveFolder } = await install('angular');
  await build();
  for (const [name, start] of Object.entries({ built: () => serveFolder('dist/flights/browser'), served: () => serve('dev', '--host', '127.0.0.1') })) {
    await start();
    const chat = await ask(page, 'Find flights from Graz to Hamburg');
    await expect(page.locator('app-ticket')).toHaveText([/LQ 101/, /LQ 105/]);
    await expect(page.getByRole('list', { name: 'Flights' }).getByRole('listitem')).toHaveCount(2);
    await page.getByRole('button', { name: 'Check in', exact: true }).last().click();
    await expect(chat.answers.last()).toContainText('You are checked in for LQ 105');
    await expect(page.locator('app-ticket button')).toHaveText(['Check in', 'Checked in']);
    await expect(page.locator('aside [role=status]')).toHaveText('2 found');
    await finish(page, name);
  }
});

test('the Next.js example works, built and in development', async ({ page, install }) => {
  const { build, serve } = await install('next');
  await build();
  for (const script of ['start', 'dev']) {
    await serve(script, '--hostname', '127.0.0.1');
    const chat = await ask(page, 'How is the weather in Lisbon?');
    await expect(chat.answers).toHaveText('Sunny, with a light wind from the west.');
    await page.getByRole('button', { name: 'Lisbon: 25 °C' }).click();
    await expect(page.getByRole('button', { name: 'Lisbon: 77 °F' })).toBeVisible();
    await finish(page, script);
  }
});
