import { expect, part, test } from './support/test.js';

test('the composer grows to 180 px, and then scrolls', async ({ chat }) => {
  const height = async () => (await chat.input.boundingBox()).height;
  const one = await height();
  await chat.input.fill('a\nb\nc');
  expect(await height()).toBeGreaterThan(one);
  await chat.input.fill('a\n'.repeat(30));
  expect(await height()).toBe(180);
});

test('Ctrl+K and Cmd+K go to the composer, unless the page uses them', async ({ page, open }) => {
  await open('<input id="search" aria-label="Search"><loquat-chat endpoint="/agent"></loquat-chat>');
  const input = page.getByRole('textbox', { name: 'Message' });
  for (const key of ['Control+k', 'Meta+k']) {
    await page.locator('#search').press(key);
    await expect(input).toBeFocused();
  }
  for (const use of ['preventDefault', 'stopPropagation', 'focus', 'none']) {
    await input.blur();
    await page.evaluate((how) => {
      if (how === 'none') return void (document.querySelector('loquat-chat').shortcut = how);
      const act = (event) => event.key === 'k' && (how === 'focus' ? document.querySelector('#search').focus() : event[how]());
      const target = how === 'stopPropagation' ? document : window;
      target.addEventListener('keydown', act);
      return addEventListener('keyup', () => target.removeEventListener('keydown', act), { once: true });
    }, use);
    await page.keyboard.press('Control+k');
    await expect(input, use).not.toBeFocused();
  }
});

test('a slash command is chosen by keyboard, and a host can take it', async ({ page, chat, agent }) => {
  const options = chat.element.getByRole('option');
  await chat.configure({ commands: [{ name: 'unclear', text: 'I do not follow.' }, { name: 'clear', description: 'Start over' }, 'help'] });
  await expect(part(chat.element, 'menu')).toBeAttached();
  await chat.input.pressSequentially('/CL');
  await expect(options).toHaveText(['/clearStart over', '/unclear']);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(chat.input).toHaveValue('I do not follow.');

  await chat.element.evaluate((element) => element.addEventListener('loquat-command', (event) => event.preventDefault()));
  const commands = await chat.record('loquat-command');
  await chat.input.fill('/he');
  await page.keyboard.press('Tab');
  await expect(chat.input).toHaveValue('');
  expect(await commands()).toEqual(['help']);

  await chat.input.fill('a /');
  await expect(options).toHaveCount(0);
  await chat.input.fill('/');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Enter');
  expect((await agent.next()).history).toEqual(['user: /']);
});

test('a mention replaces its word in the middle of a draft, and a slow lookup is dropped', async ({ page, chat }) => {
  await chat.element.evaluate((element) => {
    element.mentions = (query) => (query === 'g' ? new Promise((resolve) => (window.late = () => resolve(['Gone']))) : query ? ['Grünfeld'] : []);
  });
  await expect(part(chat.element, 'menu')).toBeAttached();
  await chat.input.fill('🌳  now');
  for (let step = 0; step < 4; step++) await page.keyboard.press('ArrowLeft');
  await page.keyboard.type('@gr');
  await page.evaluate(() => window.late());
  await chat.element.getByRole('option', { name: '@Grünfeld' }).click();
  await expect(chat.input).toHaveValue('🌳 @Grünfeld  now');
  await chat.input.fill('me@gr');
  await expect(chat.element.getByRole('option')).toHaveCount(0);
});

test('context chips ask the host for changes, and are never sent', async ({ chat }) => {
  const chips = [{ id: 1, label: 'notes.md' }, { id: 2, label: 'Page', removable: false }];
  const [removed, added] = [await chat.record('loquat-chip-remove'), await chat.record('loquat-chip-add')];
  await chat.configure({ chips });
  await chat.button('Remove notes.md').click();
  await chat.button('Add context').click();
  expect([await removed(), await added()]).toEqual([[chips[0]], [null]]);
  await expect(part(chat.element, 'context-chip')).toHaveText(['notes.md', 'Page']);
  await expect(chat.button('Remove Page')).toHaveCount(0);
  expect(JSON.stringify((await chat.ask()).input)).not.toContain('notes.md');
});
