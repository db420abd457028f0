import { appSource } from './project.js';
import { card, expect, expectNoLeak, test as base, surface } from './support.js';

const test = base.extend({
  bundle: [
    async ({ project }, use) => {
      await project.compile({ 'angular-app.ts': await appSource('angular.ts') });
      await use(await project.bundle('angular-app.js'));
    },
    { scope: 'worker' },
  ],
  /** Starts one of the pages, on the oldest Angular that is supported. What Angular logs as an error fails the test. */
  start: ({ page, site, bundle, openBundle, problems }, use) =>
    use(async (name) => {
      page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
      // With no CLI, Angular's compiler links the libraries in the page.
      site.policy = "default-src 'self' 'unsafe-eval' data:";
      await openBundle(bundle, '<test-page></test-page>');
      await page.evaluate(async (given) => void (await globalThis.kit.start(given)), name);
    }),
});

test('components and templates draw cards, references, tool calls and A2UI components', async ({ page, start, chatAt, agent }) => {
  await start('views');
  const run = card(card(await chatAt().ask(), 'weight', { value: 1 }), 'note', { text: 'Ripe' });
  await page.getByRole('button', { name: '1 kg 0 of 3' }).click();
  card(card(run, 'weight', { value: 2 }), 'note', { text: 'Riper' });
  await expect(page.getByRole('button', { name: '2 kg 1 of 3' })).toBeFocused();
  run.say('See T-12.').endMessage().call('c', 'look', { at: 'Sky' }).result('c', 'blue');
  const action = { event: { name: 'save', context: { level: { '@path': '/level' } } } };
  surface(run, [{ id: 'root', component: 'Dial', value: { '@path': '/level' }, action }], { level: 4 }).finish();
  for (const text of ['Riper in note', 'Task T-12', 'Sky is done']) await expect(page.getByText(text, { exact: true })).toBeVisible();
  await page.evaluate(() => globalThis.kit.shows.set(false));
  await expect(page.getByText('Riper')).toHaveCount(0);
  await expect(page.getByText('Only Sky')).toBeVisible();
  await page.getByRole('button', { name: 'Dial 4' }).click();
  await page.getByRole('button', { name: 'Save' }).click();
  expect((await agent.next()).input.forwardedProps.a2uiAction.userAction.context).toEqual({ level: 5 });
});

test('the provided store has the settings of a chat, and tools, facts and state, and outlives them', async ({ page, start, chatAt, agent }) => {
  await start('shared');
  await page.getByRole('button', { name: '0 fig' }).click();
  const chat = chatAt();
  await expect(chat.input).toHaveAttribute('placeholder', 'Shared');
  const run = await chat.ask();
  expect(run.headers['x-key']).toBe('1');
  expect(run.input).toMatchObject({ tools: [{ name: 'add' }], state: { fruit: 'figs' }, context: [{ value: '{"count":1}' }] });
  await expect(page.locator('output')).toHaveText('running 1');
  await expect(page.locator('loquat-markdown strong')).toHaveText('running');
  run.emit('CUSTOM', { name: 'ping', value: 1 }).emit('STATE_SNAPSHOT', { snapshot: { fruit: 'plum' } }).call('c', 'add', { more: 2 }).finish();
  const next = await agent.next();
  expect(next.history.at(-1)).toBe('tool: 3 lb');
  await expect(page.getByRole('button', { name: '1 plum' })).toBeVisible();
  expect(await page.evaluate(() => globalThis.kit.heard)).toEqual([{ name: 'ping', value: 1 }]);

  await page.evaluate(() => globalThis.kit.shows.set(false));
  await expect(chat.element).toHaveAttribute('endpoint', '/other');
  expect((await chat.exchange('Apart', 'Alone')).history).toEqual(['user: Apart']);
  next.say('Meanwhile').finish();
  await expect(page.locator('output')).toHaveText('idle 4');
  expect(await page.locator('loquat-provider').evaluate(({ tools, context }) => [tools, context])).toEqual([undefined, undefined]);
  await page.evaluate(() => globalThis.kit.shows.set(true));
  await expect(chat.answers).toHaveText('Meanwhile');
});

test('pieces use the injected transport, and a chat with its own agent stays apart', async ({ page, start, chatAt }) => {
  await start('pieces');
  await expect(page.locator('loquat-transcript')).toContainText('Echo Early');
  await page.locator('loquat-composer textarea').fill('Late');
  await page.keyboard.press('Enter');
  await expect(page.locator('loquat-transcript')).toContainText('Echo Late');
  const chat = chatAt();
  expect((await chat.exchange('Apart', 'Alone')).history).toEqual(['user: Apart']);
  for (const element of [chat.element, page.locator('loquat-provider')]) expect(await element.evaluate((host) => host.confirm())).toBe('asked');
  await chat.input.press('Escape');
  await expect(page.locator('output')).toHaveText('false');
});

test('a server renders the page around the elements', async ({ project, bundle: _compiled }) => {
  const { stdout, stderr } = await project.run(`
    import './angular-app.js';
    import { provideServerRendering, renderApplication } from '@angular/platform-server';
    const start = (context) => kit.start('shared', context, [provideServerRendering()]);
    console.log(await renderApplication(start, { document: '<test-page></test-page>' }));
  `);
  expect(stdout).toMatch(/<output>idle 0<\/output>.*<button>0 fig<\/button>.*<loquat-chat/s);
  expect(stderr).toBe('');
});

test('200 mounts and unmounts leak nothing', async ({ page, start }) => {
  await start('cycle');
  await expectNoLeak(page);
});
