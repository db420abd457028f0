import { readFileSync } from 'node:fs';

/** The code blocks of a page under docs/, as `{ heading: { language: code } }`. */
export function samplesOf(page) {
  const text = readFileSync(new URL(`../../../docs/${page}`, import.meta.url), 'utf8').replaceAll('\r\n', '\n');
  const blocksOf = (section) => [...section.matchAll(/^```(\w+)\n(.*?)^```$/gms)].map(([, language, code]) => [language, code]);
  const sections = text.split(/^#+ /m).filter((section) => blocksOf(section).length > 0);
  return Object.fromEntries(sections.map((section) => [section.split('\n')[0], Object.fromEntries(blocksOf(section))]));
}
