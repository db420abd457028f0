// One generated answer, as the events of each wire format.

const WORDS = 'orchard ladder harvest crate market river morning weigh sort ripen carry price early late under across'.split(' ');
export const LAST_WORDS = 'That was the last of it.';

/** @typedef {[name: string, data: object]} Frame */

/**
 * Markdown of at least `length` characters, in deltas of four.
 * @param {number} length
 */
export function deltas(length) {
  let seed = length;
  const words = (/** @type {number} */ count) =>
    Array.from({ length: count }, () => WORDS[(seed = (seed * 48_271) % 2_147_483_647) % WORDS.length]).join(' ');
  let text = '';
  while (text.length < length) {
    text += `## ${words(3)}\n\n${words(20)} **${words(2)}** ${words(25)} \`${words(1)}\` ${words(12)}.\n\n`;
    text += `- ${words(8)}\n- ${words(6)}\n\n\`\`\`python\nfor ${words(1)} in load("${words(2)}"):\n    ${words(1)}(12)\n\`\`\`\n\n`;
    text += `| Item | Note |\n|---|---|\n| ${words(1)} | ${words(4)} |\n| ${words(1)} | ${words(5)} |\n\n`;
  }
  return `${text}${LAST_WORDS}`.match(/[^]{1,4}/g) ?? [];
}

/** @type {Record<string, (pieces: string[]) => Frame[]>} */
const FRAMES = {
  'ag-ui': (pieces) => [
    { type: 'RUN_STARTED', threadId: 't', runId: 'r' },
    { type: 'TEXT_MESSAGE_START', messageId: 'm' },
    ...pieces.map((delta) => ({ type: 'TEXT_MESSAGE_CONTENT', messageId: 'm', delta })),
    { type: 'TEXT_MESSAGE_END', messageId: 'm' },
    { type: 'RUN_FINISHED', threadId: 't', runId: 'r' },
  ].map((data) => ['', data]),
  'ai-sdk': (pieces) => [
    { type: 'start' },
    { type: 'text-start', id: '0' },
    ...pieces.map((delta) => ({ type: 'text-delta', id: '0', delta })),
    { type: 'text-end', id: '0' },
    { type: 'finish' },
  ].map((data) => ['', data]),
  agentkit: (pieces) => [
    ['loaded', { turnId: 't', provider: 'p', model: 'm' }],
    ...pieces.map((delta) => /** @type {Frame} */ (['token', { delta }])),
    ['message', { text: pieces.join('') }],
    ['done', { turnId: 't' }],
  ],
  'agentic-sse': (pieces) => [
    ['phase', { phase: 'answering' }],
    ...pieces.map((content) => /** @type {Frame} */ (['text', { content }])),
    ['done', {}],
  ],
};

export const PROTOCOLS = Object.keys(FRAMES);

/**
 * The SSE events of an answer.
 * @param {string} protocol
 * @param {string[]} pieces
 */
export const events = (protocol, pieces) =>
  FRAMES[protocol](pieces).map(([name, data]) => `${name && `event: ${name}\n`}data: ${JSON.stringify(data)}\n\n`);

/** @param {number[]} figures */
export const median = (figures) => figures.toSorted((a, b) => a - b)[figures.length >> 1];
