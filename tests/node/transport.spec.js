// The contract between a store and a host's transport.
import { answer, FORMATS } from '../browser/support/formats.js';
import { expect, test, texts, until } from './support.js';

const refusal = (fields) => Object.assign(new Error('No.'), fields);

for (const [protocol, { start, end }] of Object.entries(FORMATS)) {
  test(`frames in ${protocol} are known by the first one, and can be watched`, async ({ scripted }) => {
    const [store] = await scripted([[...start, ...end]]);
    const [events, signals] = [[], []];
    store.onEvent((event) => events.push([event.protocol, JSON.parse(event.data)]));
    store.onCustom((signal) => signals.push(signal));
    store.send('Weather?');
    const snapshot = await until(store);
    expect(snapshot).toMatchObject({ phase: 'idle', diagnostics: [] });
    expect(texts(snapshot).filter((text) => /sunny|Draft/.test(text))).toEqual(['It is sunny.']);
    expect(events).toEqual([...start, ...end].map((frame) => [protocol, frame]));
    expect(signals).toEqual([{ name: 'suggestion', value: { city: 'Graz' } }]);
  });
}

test('a transport is given the text, asset ids, extras and history, again on a retry', async ({ createStore }) => {
  const calls = [];
  const transport = {
    capabilities: { attachments: true },
    uploadAttachment: async ({ name }) => ({ assetId: `id-${name}` }),
    streamTurn: async (turn, _, signal, run) => void calls.push({ turn, run, aborted: signal.aborted }),
  };
  const store = await createStore({ transport });
  store.hydrate({ threadId: 't', messages: [{ id: 'm', role: 'assistant', content: 'Welcome' }] });
  await store.attach(new File(['x'], 'a.txt'));
  store.send('Read it', { mode: 'fast', text: 'Not this' });
  expect((await until(store)).failure).toMatchObject({ kind: 'cut-off', unsent: 'Read it' });
  store.retry();
  await until(store);
  const turn = { text: 'Read it', attachmentAssetIds: ['id-a.txt'], mode: 'fast' };
  expect(calls.map((call) => call.turn)).toEqual([turn, turn]);
  expect(calls[1]).toMatchObject({ aborted: false, run: { threadId: 't', messages: [{ content: 'Welcome' }, { role: 'user' }] } });
  expect(calls[1].run.runId).not.toBe(calls[0].run.runId);
});

test('a refusal is an error with a status, or a Response', async ({ createStore }) => {
  for (const [thrown, failure] of [
    [refusal({ status: 409 }), { kind: 'busy', status: 409, message: 'No.' }],
    [refusal({ status: 503 }), { kind: 'unavailable' }],
    [refusal({ status: 401 }), { kind: 'refused', status: 401 }],
    [refusal({ status: 401, requiresLogin: true }), { kind: 'login' }],
    [refusal({ status: 429, retryAfter: 7 }), { kind: 'rate-limited', retryAfter: 7 }],
    [refusal({ status: 429, retryAfter: 'soon' }), { kind: 'rate-limited', retryAfter: undefined }],
    [refusal({ status: 0 }), { kind: 'unreachable' }],
    [refusal(), { kind: 'unreachable', message: 'No.' }],
    [undefined, { kind: 'unreachable', message: '' }],
    [Response.json({ requiresLogin: true, error: 'Log in' }, { status: 401 }), { kind: 'login', message: 'Log in' }],
    [new Response('', { status: 503, headers: { 'Retry-After': '86400' } }), { kind: 'unavailable', retryAfter: 3600 }],
    [new Response('<html><title>Bad Gateway</title><h1>nginx', { status: 502 }), { kind: 'refused', message: 'Bad Gateway' }],
  ]) {
    const streamTurn = () => {
      throw thrown;
    };
    const store = await createStore({ transport: { streamTurn } });
    store.send('Hello');
    expect((await until(store)).failure).toMatchObject({ ...failure, canRetry: true, unsent: 'Hello' });
  }
});

for (const ending of ['resolve', 'reject']) {
  for (const [command, phase] of [['stop', 'stopped'], ['abort', 'idle']]) {
    test(`after ${command}, a transport may go on talking and then ${ending}`, async ({ createStore }) => {
      let streaming;
      const streamTurn = (_, onFrame, signal) =>
        (streaming = new Promise((resolve, reject) => {
          onFrame({ type: 'token', delta: 'Half' });
          signal.onabort = () => (onFrame({ type: 'token', delta: ' more' }), { resolve, reject }[ending](signal.reason));
        }));
      const store = await createStore({ transport: { streamTurn, capabilities: { cancel: 'disconnect' } } });
      store.send('Hello');
      await until(store, ({ messages }) => messages.length === 2);
      store[command]();
      await Promise.allSettled([streaming]);
      await new Promise(setImmediate);
      expect(store.snapshot()).toMatchObject({ phase, failure: undefined });
      expect(texts(store.snapshot())).toEqual(['Hello', 'Half']);
    });
  }
}

test('abort never asks the server to cancel, and no cancelTurn means no Stop', async ({ scripted }) => {
  let asked = 0;
  for (const cancelTurn of [async () => void asked++, undefined]) {
    const [store] = await scripted([answer('Hi')], { delay: 5, capabilities: { cancel: 'server' }, cancelTurn });
    store.send('Hello');
    expect(store.snapshot().canStop).toBe(Boolean(cancelTurn));
    store.abort();
    await new Promise(setImmediate);
  }
  expect(asked).toBe(0);
});

test('a transport that goes silent after its first frame is aborted', async ({ createStore }) => {
  let signal;
  const streamTurn = (_, onFrame, given) => new Promise(() => ((signal = given), onFrame({ type: 'heartbeat', seq: 1 })));
  const store = await createStore({ transport: { streamTurn }, silenceTimeout: 20 });
  store.send('Hello');
  expect((await until(store)).failure.kind).toBe('silent');
  expect(signal.aborted).toBe(true);
});

test('a script answers turn by turn, throws its errors and says when it has run out', async ({ scripted }) => {
  const [store, transport] = await scripted([answer('One'), [{ type: 'token', delta: 'Half' }, new Error('Lost')]], { delay: 1 });
  store.send('1');
  store.send('2');
  expect(store.snapshot().queue).toEqual(['2']);
  const snapshot = await until(store, ({ failure }) => failure);
  expect(texts(snapshot)).toEqual(['1', 'One', '2', 'Half']);
  expect(snapshot.failure).toMatchObject({ kind: 'cut-off', message: 'Lost', unsent: undefined });
  store.retry();
  expect((await until(store)).failure.message).toBe('The script has no answer for turn 3.');
  expect(transport.turns).toEqual([{ text: '1' }, { text: '2' }, { text: '2' }]);
});

test('threads and their history come through a transport that declares them, and the latest call wins', async ({ scripted }) => {
  const loads = {};
  const [store] = await scripted([], {
    capabilities: { threads: true, history: true },
    listThreads: async () => [{ id: 'slow' }, { id: 'quick', title: 'Quick' }],
    loadHistory: (id) => new Promise((resolve, reject) => (loads[id] = { resolve, reject })),
  });
  const [slow, quick] = (await store.listThreads()).map(({ id }) => store.openThread(id));
  await expect.poll(() => Object.keys(loads)).toEqual(['slow', 'quick']);
  for (const id of ['quick', 'slow']) loads[id].resolve([{ id: 'm', role: 'user', content: id }]);
  await Promise.all([slow, quick]);

  const failing = store.openThread('gone');
  await expect.poll(() => loads.gone).toBeDefined();
  loads.gone.reject(new Error('No such thread.'));
  await expect(failing).rejects.toThrow('No such thread.');
  expect([store.snapshot().threadId, texts(store.snapshot())]).toEqual(['quick', ['quick']]);

  const [undeclared] = await scripted([], { loadHistory: async () => [] });
  await expect(undeclared.openThread('t')).rejects.toThrow('does not declare history');
});
