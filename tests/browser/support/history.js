// A long history from each kind of source.
import { history } from './content.js';

export const DAY = 86_400_000;

/** {@link history}, with messages `step` milliseconds apart. */
export const timed = (count, step) => history(count).map((message, at) => Object.assign(message, { metadata: { 'loquat.time': at * step } }));

/** A thread of these messages, as a server takes it. */
export const asExport = (messages) => ({ loquat: 1, leaf: messages.length, runs: [], messages: messages.map((message, parent) => ({ parent, message })) });

/** Runs in the page. `lacks` names methods and fields that the source does without, and `room` if it gives few messages. It notes its calls in `asked`. */
export function giveSource(element, { messages, lacks = [] }) {
  const indexOf = (id) => messages.findIndex((message) => message.id === id);
  const timeOf = (message) => message.metadata?.['loquat.time'];
  const slice = (from, to) => ({
    messages: messages.slice(Math.max(from, 0), to),
    ...(!lacks.includes('position') && { position: Math.max(from, 0) }),
    ...(!lacks.includes('total') && { total: messages.length }),
  });
  const methods = {
    page({ before, after, at, limit, since }) {
      const [start, end] = [after ? indexOf(after) + 1 : at, before ? indexOf(before) : messages.length];
      const recent = since === undefined ? 0 : messages.findIndex((message) => timeOf(message) >= since);
      return start === undefined ? slice(Math.min(Math.max(end - limit, recent), end), end) : slice(start, start + (lacks.includes('room') ? 6 : limit));
    },
    turn: ({ messageId, limit }) => (indexOf(messageId) < 0 ? null : slice(indexOf(messageId) - limit / 2, indexOf(messageId) + limit / 2)),
    search({ query, limit, before }) {
      const hits = messages.slice(0, before).flatMap(({ id, content }, position) => (content.toLowerCase().includes(query.toLowerCase()) ? [{ messageId: id, position }] : []));
      return { hits: hits.toReversed().slice(0, limit), total: hits.length };
    },
    stats: () => ({ totalCount: messages.length, oldestTs: timeOf(messages[0]), newestTs: timeOf(messages.at(-1)) }),
  };
  globalThis.asked = [];
  const answer = (name) => async (request) => {
    globalThis.asked.push({ name, ...request });
    await new Promise((resolve) => setTimeout(resolve));
    await globalThis.gate?.(name);
    return methods[name](request);
  };
  element.dataSource = Object.fromEntries(Object.keys(methods).filter((name) => !lacks.includes(name)).map((name) => [name, answer(name)]));
}
