// Fails for a code sample in the manual that no test runs, and for a link in it that leads nowhere.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@playwright/test';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const run = (program, ...args) => execFileSync(program, args, { cwd: CHECKOUT, encoding: 'utf8', maxBuffer: 1 << 26 });
const read = (path) => readFileSync(join(CHECKOUT, path), 'utf8').replaceAll('\r\n', '\n');
const tracked = (...patterns) => run('git', 'ls-files', '--cached', '--others', '--exclude-standard', '--', ...patterns).split('\n').filter((path) => path && existsSync(join(CHECKOUT, path)));
const pages = () => tracked('docs/*.md', '*README.md', 'ARCHITECTURE.md');

/** Commands other than `loquat`, each with what runs it. */
const COMMANDS = [
  [/^cargo xtask (test|dist|npm)\b/, 'CI'],
  [/^cargo run --release\b/, 'xtask/src/installs.rs, which builds and starts the same'],
  [/^cargo run --package loquat-example-axum\b/, 'examples/axum/tests'],
  [/^python3 (agent\.py|-m pip install -r requirements\.txt)/, 'tests/browser/python-example.spec.js'],
  [/^(cd examples\/\w+$|npm (install|start|run dev)\b)/, 'tests/package/examples.full.js'],
];
/** Its commands say how figures were measured. Benchmarks take too long for CI. */
const BENCHMARKS = 'docs/performance.md';

const FENCE = /^( *)(`{3,})([^\n`]*)\n(.*?)^\1\2$/gms;

function samplesIn(page, text) {
  const prose = (end) => text.slice(0, end).replace(FENCE, '');
  return [...text.matchAll(FENCE)].map(({ 3: info, 4: code, index }) => ({
    page, language: info.split(',')[0], info, code, heading: [...prose(index).matchAll(/^#+ (.*)/gm)].at(-1)?.[1],
  }));
}

/** Gives the function that says whether a sample is run. */
function judge() {
  const titles = run(process.execPath, 'node_modules/@playwright/test/cli.js', 'test', '--list', '--reporter=list').split('\n');
  const [rust, examples] = [tracked('*.rs').map(read), tracked('examples').filter((path) => !path.endsWith('.md')).map(read)];
  const naming = (page) => rust.filter((source) => source.includes(`/${page}"`));
  const isCommand = (line) => /^(#|$)/.test(line) || /(^|\| )([A-Z_]+=\S+ )*loquat( |$)/.test(line) || COMMANDS.some(([pattern]) => pattern.test(line));

  return ({ page, language, info, code, heading }, others) => {
    if (examples.some((source) => source.includes(code))) return true;
    if (['json', 'jsonl'].includes(language)) return code.trim().split(/\n(?=[{[])/).every((value) => JSON.parse(value) !== undefined);
    // `documented_commands_parse` in the binary's cli.rs takes each line that calls `loquat`.
    if (language === 'sh') return page === BENCHMARKS || code.replaceAll('\\\n', '').split('\n').every(isCommand);
    if (language === 'rust') return !info.includes('ignore') && naming(page).some((source) => source.includes('#[doc = include_str!'));
    if (['toml', 'nginx', 'http', 'sse', 'console'].includes(language)) return naming(page).some((source) => new RegExp(`["\`]${language}\\b`).test(source));
    // Output, a diagram or a policy.
    if (['', 'text'].includes(language)) return true;
    // `samplesOf` keeps one block of a language for each heading.
    const isAlone = others.filter((other) => other.heading === heading && other.language === language).length === 1;
    return isAlone && titles.some((title) => title.includes(basename(page)) && title.includes(`"${heading}"`));
  };
}

test('every sample in the manual is run', () => {
  const isRun = judge();
  const unrun = (page, text) => samplesIn(page, text).filter((sample, _, all) => !isRun(sample, all)).map(({ heading, language }) => `${page}: "${heading}", ${language}`);
  const untested = ['js', 'rust', 'toml', 'sh'].map((language) => `\`\`\`${language}\nuntested()\n\`\`\`\n`);
  expect(unrun('docs/markdown.md', `# New\n${untested.join('')}`)).toHaveLength(untested.length);
  expect(pages().flatMap((page) => unrun(page, read(page)))).toEqual([]);
});

test('every link in the manual leads somewhere', () => {
  const proseOf = (page) => read(page).replace(FENCE, '');
  const anchorsOf = (page) => [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase().replace(/[^\p{L}\d _-]/gu, '').replaceAll(' ', '-'));
  const broken = pages().flatMap((page) =>
    [...proseOf(page).replace(/(`+).*?\1/g, '').matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(CHECKOUT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`));
  expect(broken).toEqual([]);
});
