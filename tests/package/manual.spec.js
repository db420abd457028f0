// The samples in the package's pages.
import { samplesOf } from '../browser/support/manual.js';
import { expect, nodeTest } from './support.js';

const typed = ['docs/react.md', 'docs/angular.md', 'packages/loquat/README.md'].flatMap((page) =>
  Object.entries(samplesOf(`../${page}`)).flatMap(([heading, blocks]) => Object.entries(blocks).map(([language, code]) => ({ page, heading, language, code }))));
const nameOf = (index) => `sample-${index}.${typed[index].language}`;

/** What the types must refuse, lest they have become `any`. */
const REFUSED = `
  import 'loquat';
  import type { Snapshot } from 'loquat/core';
  import { Chat, type ToolProps } from 'loquat/react';
  import type { Output } from 'loquat/server';
  // @ts-expect-error
  document.createElement('loquat-chat').layout = 'floating';
  // @ts-expect-error
  export const wrongProtocol = <Chat protocol="smoke" />;
  // @ts-expect-error
  export const wrongDetail = <Chat onThread={({ title }) => title} />;
  // @ts-expect-error
  export const unfinished = ({ args }: ToolProps<{ query: string }>) => args.query.length;
  // @ts-expect-error
  export const wrongRole = ({ messages }: Snapshot) => messages[0].role === 'robot';
  // @ts-expect-error
  export const wrongEvent: Output = { type: 'STEP_STARTED' };
`;

const test = nodeTest.extend({
  /** The compiler's complaints about all samples, which are compiled at once. */
  complaints: [
    async ({ project }, use) => {
      const files = Object.fromEntries(typed.map(({ code }, index) => [nameOf(index), code]));
      await use(await project.compile({ ...files, 'refused.tsx': REFUSED }).then(() => '', ({ message }) => message));
    },
    { scope: 'worker', timeout: 180_000 },
  ],
});

for (const [index, { page, heading }] of typed.entries()) {
  test(`${page}: "${heading}" compiles`, ({ complaints }) => expect(complaints).not.toContain(nameOf(index)));
}

test('the declarations are sound, and refuse what is wrong', ({ complaints }) => expect(complaints).toBe(''));

for (const [heading, { js, text }] of Object.entries(samplesOf('node.md'))) {
  test(`docs/node.md: "${heading}" prints what it says`, async ({ project }) => {
    expect(await project.run(js)).toEqual({ stdout: text, stderr: '' });
  });
}
