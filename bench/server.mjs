// Durable runs under load, by the `load` example of loquat-server, which stores every run.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { median } from './answer.mjs';

const LOAD_CLIENT = '../shared/bench/server.mjs';
const { positionals: [program], values } = parseArgs({ allowPositionals: true, options: { runs: { type: 'string', default: '3' } } });
const folder = mkdtempSync(join(tmpdir(), 'loquat-bench-'));

/**
 * Calls `use` with a fresh server.
 * @template T
 * @param {(origin: string, flags: string[]) => T} use
 */
async function withServer(use) {
  const server = spawn(program, [mkdtempSync(join(folder, 'data-'))], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const flags = String(await once(server.stdout, 'data')).trim().split(' ');
    return await use(new URL(flags[1]).origin, flags);
  } finally {
    server.kill();
    await once(server, 'exit');
  }
}

/** The load client's figures. With no flags it measures its Node baseline. */
function load(/** @type {string[]} */ ...flags) {
  const file = join(folder, 'figures.json');
  execFileSync(process.execPath, [LOAD_CLIENT, '--json', file, ...flags], { stdio: ['ignore', 'ignore', 'inherit'] });
  const { paced, unpaced } = JSON.parse(readFileSync(file, 'utf8'));
  return { 'peak MB': paced.peakRssMb, 'paced µs': paced.cpuMicrosPerEvent, 'unpaced µs': unpaced.cpuMicrosPerEvent };
}

/** The same for Loquat, having checked that it stored each run. */
function loadLoquat(/** @type {number} */ streams) {
  return withServer(async (origin, flags) => {
    const figures = load(...flags, '--streams', String(streams));
    const { runs, messages } = await (await fetch(`${origin}/stats`)).json();
    if (runs <= streams || messages < 2 * streams) throw new Error(`only ${runs} runs and ${messages} messages were stored`);
    return figures;
  });
}

/** @param {Record<string, number>[]} rows */
function medians(rows) {
  return Object.fromEntries(Object.keys(rows[0]).map((name) => [name, Number(median(rows.map((row) => row[name])).toPrecision(3))]));
}

/** Milliseconds for a page of 50 messages, in threads of two lengths. */
async function pages(/** @type {string} */ origin) {
  const lengths = [100, 100_000];
  for (const length of lengths) {
    const messages = Array.from({ length }, (_, at) => ({
      parent: at,
      message: { id: `m${at}`, role: at % 2 ? 'assistant' : 'user', content: `Message ${at}. ${'Some words. '.repeat(12)}` },
    }));
    const body = JSON.stringify({ loquat: 1, messages, runs: [], leaf: length });
    const response = await fetch(`${origin}/threads/t${length}/import`, { method: 'POST', body });
    if (!response.ok) throw new Error(await response.text());
  }
  const time = async (/** @type {number} */ length, query = '') => {
    const start = performance.now();
    const text = await (await fetch(`${origin}/threads/t${length}/messages${query}`)).text();
    const took = performance.now() - start;
    if (JSON.parse(text).messages.length !== 50) throw new Error(text);
    return took;
  };
  /** @type {Record<string, number>[][]} */
  const rows = [[], []];
  for (let round = 0; round < 500; round++) {
    for (const [at, length] of lengths.entries()) {
      rows[at].push({ 'newest page, ms': await time(length), 'middle page, ms': await time(length, `?before=m${length / 2}`) });
    }
  }
  return Object.fromEntries(lengths.map((length, at) => [`${length} messages`, medians(rows[at])]));
}

try {
  console.table(await withServer(pages));
  if (existsSync(LOAD_CLIENT)) {
    const [node, loquat] = /** @type {Record<string, number>[][]} */ ([[], []]);
    for (let run = 0; run < Number(values.runs); run++) {
      node.push(load());
      loquat.push(await loadLoquat(1000));
    }
    console.table({
      'Node, 1,000 streams': medians(node),
      'Loquat, 1,000 streams': medians(loquat),
      'Loquat, 5,000 streams': medians([await loadLoquat(5000)]),
    });
  } else {
    console.log(`The load is skipped: its client is kept outside this repository, and is not at ${LOAD_CLIENT}.`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
