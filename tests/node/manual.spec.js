import { samplesOf } from '../browser/support/manual.js';
import { expect, test } from './support.js';

for (const [heading, { js, text }] of Object.entries(samplesOf('store.md'))) {
  test(`docs/store.md: "${heading}" prints what it says`, async ({ runProgram }) => {
    expect(await runProgram(js)).toEqual({ stdout: text, stderr: '' });
  });
}
