// A page with tools of its own, and runs that wait for an answer.
export const CITY = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'], additionalProperties: false };

/** A host script. `find` answers at once, and `wait` when the test calls `release`. Calls are noted for all tabs, across reloads. */
export const TOOLS = `
  const note = (name, args) => localStorage.setItem('calls', JSON.stringify([...JSON.parse(localStorage.calls ?? '[]'), [name, args]]));
  addEventListener('DOMContentLoaded', () => {
    document.querySelector('loquat-chat').tools = {
      find: { description: 'Finds flights', label: 'Flight search', parameters: ${JSON.stringify(CITY)}, handler: (args) => (note('find', args), { flights: [args.city] }) },
      wait: { description: 'Waits', handler: (args, { signal }) => (note('wait', args), (window.signal = signal), new Promise((resolve) => (window.release = resolve))) },
      fail: { description: 'Fails', handler() { throw new Error('No seats left'); } },
      styled: { label: 'Only a look' },
    };
  });`;

export const calls = (page) => page.evaluate(() => JSON.parse(localStorage.calls ?? '[]'));
export const names = async (page) => (await calls(page)).map(([name]) => name);

/** The tool messages of a request, as `[call, content, error]`. */
export const results = (run) => run.input.messages.filter(({ role }) => role === 'tool').map(({ toolCallId, content, error }) => [toolCallId, content, error]);

export function interrupt(run, ...interrupts) {
  const { threadId, runId } = run.input;
  run.endMessage().emit('RUN_FINISHED', { threadId, runId, outcome: { type: 'interrupt', interrupts } }).end();
}

/** Asks whether a flight may be booked. */
export function askApproval(run, more = {}) {
  run.call('c1', 'book', { flight: 'LQ 214', seats: 2 });
  interrupt(run, { id: 'i1', reason: 'tool_call', toolCallId: 'c1', message: 'Book this flight?', ...more });
}
