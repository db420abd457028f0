import { appSource } from './project.js';
import { card, expect, expectNoLeak, test as base, surface } from './support.js';

const test = base.extend({
  bundle: [
    async ({ project }, use) => {
      await project.write({ 'react-app.js': await appSource('react.js') });
      await use(await project.bundle('react-app.js'));
    },
    { scope: 'worker' },
  ],
  /** Runs `script` in a page that has `kit`. React's own complaints fail the test. */
  start: ({ page, bundle, openBundle, problems }, use) =>
    use(async (script) => {
      page.on('console', (message) => message.type() === 'error' && !/Failed to load/.test(message.text()) && problems.push(message.text()));
      await openBundle(bundle);
      await page.evaluate(script);
    }),
});

test('a card keeps its context and its state while the page renders and the data changes', async ({ page, start, chatAt }) => {
  await start(() => {
    const { h, show, createContext, use, useState, Chat, useSnapshot } = globalThis.kit;
    const Unit = createContext('none');
    globalThis.draw = (unit) => {
      const weight = ({ data }) => {
        const [clicks, setClicks] = useState(0);
        const count = useSnapshot(({ messages }) => messages.length);
        return h('button', { onClick: () => setClicks(clicks + 1) }, `${data.value} ${use(Unit)} ${unit} ${clicks} of ${count}`);
      };
      show(h(Unit, { value: unit }, h(Chat, { endpoint: '/agent', cards: { weight } })));
    };
    globalThis.draw('kg');
  });
  const run = card(await chatAt().ask(), 'weight', { value: 1 });
  await page.getByRole('button', { name: '1 kg kg 0 of 2' }).click();
  await page.evaluate(() => globalThis.draw('lb'));
  await expect(page.getByRole('button', { name: '1 lb lb 1 of 2' })).toBeFocused();
  card(run, 'weight', { value: 2 }).finish();
  await expect(page.getByRole('button', { name: '2 lb lb 1 of 2' })).toBeFocused();
  // The bundled worker read the answer.
  expect(await page.evaluate(() => performance.getEntriesByName(`${location.origin}/agent`))).toEqual([]);
});

test('components draw fences, references, tool calls and A2UI components', async ({ page, start, chatAt, agent }) => {
  await start(() => {
    const { h, show, memo, Chat } = globalThis.kit;
    const Dial = ({ value, onChange, onPress }) => [
      h('button', { key: 1, onClick: () => onChange(value + 1) }, `Dial ${value}`),
      h('button', { key: 2, onClick: onPress }, 'Save'),
    ];
    show(h(Chat, {
      endpoint: '/agent',
      fences: { shout: memo(({ code }) => h('b', null, code.toUpperCase())) },
      references: [{ id: 'task', pattern: /T-(?<number>\d+)/, render: ({ match }) => h('i', null, `Task ${match.groups.number}`) }],
      tools: { look: { render: ({ args, status }) => h('u', null, `${args.at} is ${status}`) } },
      catalog: { components: { Dial: { render: Dial } } },
    }));
  });
  const run = (await chatAt().ask()).say('See T-12.\n\n```shout\nhey\n```').endMessage().call('c', 'look', { at: 'Sky' }).result('c', 'blue');
  const action = { event: { name: 'save', context: { level: { '@path': '/level' } } } };
  surface(run, [{ id: 'root', component: 'Dial', value: { '@path': '/level' }, action }], { level: 4 }).finish();
  for (const text of ['Task 12', 'HEY', 'Sky is done']) await expect(page.getByText(text, { exact: true })).toBeVisible();
  await page.getByRole('button', { name: 'Dial 4' }).click();
  await expect(page.getByRole('button', { name: 'Dial 5' })).toBeVisible();
  await page.getByRole('button', { name: 'Save' }).click();
  expect((await agent.next()).input.forwardedProps.a2uiAction.userAction.context).toEqual({ level: 5 });
});

test('a card that throws or suspends leaves the chat working', async ({ page, start, chatAt, problems }) => {
  await start(() => {
    const { h, show, lazy, Chat } = globalThis.kit;
    const Bad = ({ data }) => data.missing.field;
    show(h(Chat, { endpoint: '/agent', cards: { bad: Bad, slow: lazy(() => new Promise(() => {})) } }));
  });
  const chat = chatAt();
  const run = card(card(await chat.ask(), 'slow', {}), 'bad', { a: 1 }).say('Still here');
  await expect(page.getByText('{"a":1}')).toBeVisible();
  await expect(chat.answers).toHaveText('Still here');
  card(run, 'bad', { missing: { field: 'Mended' } }).finish();
  await expect(page.getByText('Mended')).toBeVisible();
  expect(problems.splice(0).join()).toContain('field');
});

test('hooks give the agent tools, facts and state for as long as they are mounted', async ({ page, start, chatAt, agent }) => {
  await start(() => {
    const { h, show, useState, Chat, ChatProvider, useAgentContext, useFrontendTool, useSharedState } = globalThis.kit;
    function Counter() {
      const [count, setCount] = useState(0);
      const [state, setState] = useSharedState({ fruit: 'fig' });
      useAgentContext({ description: 'Count', value: { count } });
      useFrontendTool({ name: 'add', description: 'Adds', handler: ({ more }) => ({ sum: count + more }), render: ({ status }) => `Adding: ${status}` });
      const press = () => (setCount(count + 1), setState(({ fruit }) => ({ fruit: `${fruit}s` })));
      return h('button', { onClick: press }, `${count} ${state.fruit}`);
    }
    const tools = { own: { description: 'Of the chat', handler: () => 1 } };
    globalThis.draw = (counts) => show(h(ChatProvider, { endpoint: '/agent' }, counts && h(Counter), h(Chat, { tools })));
    globalThis.draw(true);
  });
  await page.getByRole('button', { name: '0 fig' }).click();
  const chat = chatAt();
  const run = await chat.ask();
  expect(run.input.tools.map(({ name }) => name).toSorted()).toEqual(['add', 'own']);
  expect(run.input).toMatchObject({ state: { fruit: 'figs' }, context: [{ description: 'Count', value: '{"count":1}' }] });
  run.emit('STATE_SNAPSHOT', { snapshot: { fruit: 'plum' } }).call('c', 'add', { more: 2 }).finish();
  const next = await agent.next();
  expect(next.history.at(-1)).toBe('tool: {"sum":3}');
  next.finish();
  await expect(page.getByRole('button', { name: '1 plum' })).toBeVisible();
  await expect(page.getByText('Adding: done')).toBeVisible();
  await page.evaluate(() => globalThis.draw(false));
  expect((await chat.ask()).input).toMatchObject({ tools: [{ name: 'own' }], context: [] });
});

test('a provider shows its children, and keeps commands, before the WebAssembly has loaded', async ({ page, site, start, chatAt, agent }) => {
  const release = site.hold(/loquat_ui_bg/);
  await start(() => {
    const { h, show, Chat, ChatProvider, useChat, useSharedState, useSnapshot } = globalThis.kit;
    function Page() {
      useSharedState({ fruit: 'fig' });
      const { send } = useChat();
      const { loading, messages } = useSnapshot(({ loading: waits, messages: all }) => ({ loading: waits, messages: all }));
      // New settings for each change of the store must not be a change of the store.
      const chat = h(Chat, { headers: { 'x-count': String(messages.length) }, chips: [], tools: { a: { label: 'A' } } });
      return [h('button', { key: 1, onClick: () => send('First') }, loading ? 'Loading' : `${messages.length} messages`), h('div', { key: 2 }, chat)];
    }
    show(h(ChatProvider, { endpoint: '/agent' }, h(Page)));
  });
  await page.getByRole('button', { name: 'Loading' }).click();
  await chatAt().submit('Second');
  release();
  const first = await agent.next();
  expect(first.input.state).toEqual({ fruit: 'fig' });
  first.say('One').finish();
  const second = await agent.next();
  expect(second.history).toEqual(['user: First', 'assistant: One', 'user: Second']);
  second.say('Two').finish();
  await expect(chatAt().answers).toHaveText(['One', 'Two']);
  await expect(page.getByRole('button', { name: '4 messages' })).toBeVisible();
});

test('pieces share a provider, a chat with its own agent does not, and a run outlives its view', async ({ page, start, chatAt, agent }) => {
  await start(() => {
    const { h, show, Chat, ChatProvider, Composer, Transcript } = globalThis.kit;
    globalThis.draw = (shows) =>
      show(h(ChatProvider, { endpoint: '/agent' }, shows && h(Transcript), h(Composer, { placeholder: 'Shared' }), h(Chat, { endpoint: '/other' })));
    globalThis.draw(true);
  });
  await chatAt().exchange('Apart', 'Alone');
  await page.locator('loquat-composer textarea').fill('Together');
  await page.keyboard.press('Enter');
  const run = (await agent.next()).say('Half');
  expect(run.history).toEqual(['user: Together']);
  await expect(page.locator('loquat-transcript')).toContainText('Half');
  await page.evaluate(() => globalThis.draw(false));
  run.say(' and whole').finish();
  await page.evaluate(() => globalThis.draw(true));
  await expect(page.locator('loquat-transcript')).toContainText('Half and whole');
  await expect(chatAt().answers).toHaveText(['Alone']);
});

test('props become attributes, properties and listeners, and go again', async ({ page, start, chatAt }) => {
  await start(() => {
    const { h, show, Chat, ChatProvider, Markdown } = globalThis.kit;
    globalThis.heard = [];
    const hear = (who) => (detail, event) => (globalThis.heard.push([who, detail]), event.preventDefault());
    globalThis.draw = (props) => {
      const chat = h(Chat, { ...props, onCustom: hear('chat'), onNavigate: hear('chat'), ref: (element) => void (globalThis.element = element) });
      show(h(ChatProvider, { endpoint: '/agent', onNavigate: hear('provider') }, chat, h(Markdown, { text: props.text ?? '' })));
    };
    globalThis.draw({ className: 'wide', allowUrls: '/a', headers: { 'x-key': '1' }, text: '**Bold**' });
  });
  const chat = chatAt();
  await expect(chat.element).toHaveClass('wide');
  await expect(chat.element).toHaveAttribute('allow-urls', '/a');
  await expect(page.locator('loquat-markdown strong')).toHaveText('Bold');
  const run = (await chat.ask()).emit('CUSTOM', { name: 'ping', value: 1 }).say('[There](/there)');
  expect(run.headers['x-key']).toBe('1');
  run.finish();
  await page.getByRole('link', { name: 'There' }).click();
  const there = { href: '/there' };
  expect(await page.evaluate(() => globalThis.heard)).toEqual([['chat', { name: 'ping', value: 1 }], ['chat', there], ['provider', there]]);
  await page.evaluate(() => (globalThis.draw({}), globalThis.element.send('Again')));
  expect((await chat.agent.next()).headers['x-key']).toBeUndefined();
  await expect(chat.element).not.toHaveAttribute('allow-urls');
});

test("a server's first request has the headers, however soon the chat connects", async ({ page, site, start }) => {
  const keys = [];
  site.api = { forward: (request, response) => (keys.push(request.headers['x-key']), response.writeHead(404).end()) };
  await start(() => {
    const { h, show, Chat, ChatProvider } = globalThis.kit;
    const chat = (key) => h(Chat, { key, server: '/api', thread: key, headers: { 'x-key': key } });
    globalThis.draw = (key) => show(key === 'joined' ? h(ChatProvider, null, chat(key)) : chat(key));
  });
  for (const key of ['cold', 'warm', 'joined']) {
    await page.evaluate((given) => globalThis.draw(given), key);
    await expect.poll(() => keys).toContain(key);
  }
  expect(keys).not.toContain(undefined);
});

test('a thread that the page controls can be left and opened again', async ({ page, start, chatAt }) => {
  await start(() => {
    const { h, show, useState, Chat } = globalThis.kit;
    function Page() {
      const [thread, setThread] = useState('first');
      const chat = h(Chat, { endpoint: '/agent', persist: 'test', rail: true, thread, onThread: ({ threadId }) => setThread(threadId) });
      return h('div', null, h('button', { onClick: () => setThread('first') }, thread === 'first' ? 'Home' : 'Back'), chat);
    }
    show(h(Page));
  });
  const chat = chatAt();
  expect((await chat.exchange('One', 'Uno')).input.threadId).toBe('first');
  await chat.element.evaluate(({ store }) => store.newThread());
  expect((await chat.exchange('Two', 'Due')).history).toEqual(['user: Two']);
  await page.getByRole('button', { name: 'Back' }).click();
  await expect(chat.answers).toHaveText(['Uno']);
});

test('a card may offer a tool, whose schema is that of the latest render, and fail on any data', async ({ page, start, chatAt, problems }) => {
  await start(() => {
    const { h, show, useState, Chat, useFrontendTool } = globalThis.kit;
    function Offer() {
      const [title, setTitle] = useState('Old');
      const standard = { version: 1, vendor: 'test', validate: (value) => ({ value }), jsonSchema: { input: () => ({ type: 'object', title }) } };
      useFrontendTool({ name: 'pick', description: 'Picks', parameters: { '~standard': standard }, handler: () => 1 });
      return h('button', { onClick: () => setTitle('New') }, title);
    }
    show(h(Chat, { endpoint: '/agent', cards: { offer: Offer }, catalog: { components: { Code: { render: ({ code }) => code } } } }));
  });
  const chat = chatAt();
  surface(card(await chat.ask(), 'offer', {}), [{ id: 'root', component: 'Code', code: { a: 1 } }]).finish();
  await expect(page.getByText('{"a":1}')).toBeVisible();
  await page.getByRole('button', { name: 'Old' }).click();
  expect((await chat.ask()).input.tools).toMatchObject([{ name: 'pick', parameters: { title: 'New' } }]);
  expect(problems.splice(0).filter((problem) => !problem.includes('Objects are not valid'))).toEqual([]);
});

test("a provider keeps its own settings, and one agent's conversation from the next", async ({ page, start, chatAt }) => {
  await start(() => {
    const { h, show, Chat, ChatProvider } = globalThis.kit;
    globalThis.draw = (endpoint) => show(h(ChatProvider, { allowUrls: '/own' }, h(Chat, { key: endpoint, endpoint, allowUrls: endpoint })));
    globalThis.draw('/a');
  });
  await chatAt().exchange('Secret', 'Kept');
  await page.evaluate(() => globalThis.draw('/b'));
  expect((await chatAt().exchange('Hello', 'Hi')).history).toEqual(['user: Hello']);
  await expect(page.locator('loquat-provider')).toHaveAttribute('allow-urls', '/own');
  await page.evaluate(() => globalThis.draw('/a'));
  await expect(chatAt().answers).toHaveText(['Kept']);
});

test('a transport that is written in place is the latest, and is not asked anew for each render', async ({ page, start, chatAt }) => {
  await start(() => {
    const { h, show, Chat } = globalThis.kit;
    globalThis.listed = 0;
    globalThis.draw = (text) => {
      const listThreads = async () => (globalThis.listed++, [{ id: 't', title: 'Listed' }]);
      const streamTurn = async (_, onFrame) => [{ type: 'message', text }, { type: 'done', turnId: '1' }].forEach((frame) => onFrame(frame));
      show(h(Chat, { rail: true, transport: { capabilities: { threads: true }, listThreads, streamTurn } }));
    };
    globalThis.draw('Old');
  });
  await expect(chatAt().threads).toContainText(['Listed']);
  const more = await page.evaluate(async () => {
    const before = globalThis.listed;
    for (let round = 0; round < 5; round++) await new Promise((resolve) => (globalThis.draw('New'), setTimeout(resolve)));
    return globalThis.listed - before;
  });
  expect(more).toBe(0);
  await chatAt().submit('Go');
  await expect(chatAt().answers).toHaveText('New');
});

test('a failure to load is named by the chat and by the hooks', async ({ page, site, start, chatAt, problems }) => {
  site.missing = /loquat_ui_bg/;
  await start(() => {
    const { h, show, Chat, ChatProvider, useSnapshot } = globalThis.kit;
    const Failure = () => h('output', null, useSnapshot().failure?.message);
    show(h(ChatProvider, { endpoint: '/agent' }, h(Failure), h(Chat)));
  });
  for (const place of [chatAt().element, page.locator('output')]) await expect(place).toContainText(/could not load loquat_ui_bg\.wasm: .*fetch/s);
  await page.close();
  problems.length = 0;
});

test('200 mounts and unmounts leak nothing', async ({ page, start }) => {
  await start(() => {
    const { h, show, Chat, ChatProvider, useChat, useEffect, useFrontendTool, useSnapshot } = globalThis.kit;
    const history = [{ id: 'u', role: 'user', content: 'Hi' }, { id: 'a', role: 'activity', activityType: 'note', content: {} }];
    const Note = () => (useEffect(() => globalThis.drawn(), []), h('p', null, useSnapshot().threadId));
    function Page() {
      const { hydrate } = useChat();
      useFrontendTool({ name: 'tool', handler: () => 1 });
      useEffect(() => hydrate(history), [hydrate]);
      return null;
    }
    const trees = [
      () => h(Chat, { endpoint: '/agent', cards: { note: Note } }, h(Page)),
      () => h(ChatProvider, { endpoint: '/agent' }, h(Page), h(Chat, { cards: { note: Note } })),
    ];
    globalThis.cycle = async (count) => {
      for (let round = 0; round < count; round++) {
        await new Promise((resolve) => ((globalThis.drawn = resolve), show(trees[round % 2]())));
        show(null);
      }
      // React keeps the tree before the current one.
      show(h('p'));
      show(null);
    };
  });
  await expectNoLeak(page);
});
