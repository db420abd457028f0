// Wall time, in milliseconds, to export and to view a generated log, beside `jq -c .`.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { median } from './answer.mjs';
import { LAST_ANSWER, writeLog } from './log.mjs';

const LOQUAT = process.env.LOQUAT_BIN ?? 'dist/loquat';
const ROUNDS = Number(process.env.ROUNDS ?? 5);
const MEGABYTES = (process.env.MEGABYTES ?? '20 200').split(' ').map(Number);
const folder = mkdtempSync(join(tmpdir(), 'loquat-bench-'));
const file = join(folder, 'log.jsonl');
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

/** @type {(program: string, ...args: string[]) => number} */
function time(program, ...args) {
  const start = performance.now();
  const { status, error } = spawnSync(program, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  if (status !== 0) throw error ?? new Error(`${program} failed`);
  return performance.now() - start;
}

/**
 * From the start of the process until `show` is done.
 * @param {(url: URL) => Promise<unknown>} show
 */
async function view(show) {
  const start = performance.now();
  const server = spawn(LOQUAT, ['view', file, '--port', '0'], { env: { ...process.env, LOQUAT_TOKEN: '' } });
  const url = new URL(/http:\S+/.exec(String(await once(server.stdout, 'data')))?.[0] ?? '');
  await show(url);
  const shown = performance.now() - start;
  await get(url, 'search?q=newest');
  const searched = performance.now() - start - shown;
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))?.[1]) / 1000;
  server.kill();
  await once(server, 'exit');
  return { shown, searched, peak };
}

/** @type {(url: URL, route: string) => Promise<void>} */
async function get(url, route) {
  const response = await fetch(`${url.origin}/threads/log.jsonl/${route}`, { headers: { authorization: `Bearer ${url.searchParams.get('token')}` } });
  if (!(await response.text()).includes(LAST_ANSWER)) throw new Error(`${route} lacks the newest answer`);
}

async function round() {
  const overHttp = await view((url) => get(url, 'messages'));
  const page = await browser.newPage();
  const inBrowser = await view(async (url) => {
    await page.goto(url.href, { waitUntil: 'commit' });
    await page.waitForFunction((text) => document.querySelector('loquat-chat')?.shadowRoot?.textContent?.includes(text), LAST_ANSWER);
  });
  await page.close();
  return {
    'jq -c .': time('jq', '-c', '.', file),
    'export': time(LOQUAT, 'export', file),
    'view: the newest page': overHttp.shown,
    'view: shown in the browser': inBrowser.shown,
    'view: a search': overHttp.searched,
    'view: peak memory, MB': Math.max(overHttp.peak, inBrowser.peak),
  };
}

/** @type {Record<string, Record<string, number>>} */
const table = {};
for (const format of ['claude', 'codex']) {
  for (const megabytes of MEGABYTES) {
    writeLog(file, format, megabytes * 1e6);
    /** @type {Record<string, number>[]} */
    const rounds = [];
    while (rounds.length < ROUNDS) rounds.push(await round());
    for (const name of Object.keys(rounds[0])) (table[name] ??= {})[`${format}, ${megabytes} MB`] = Math.round(median(rounds.map((figures) => figures[name])));
  }
}
console.table(table);
await browser.close();
rmSync(folder, { recursive: true });
