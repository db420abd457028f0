// The model selector, on a host's own catalog.
import AxeBuilder from '@axe-core/playwright';
import { samplesOf } from './support/manual.js';
import { Chat, expect, part, test } from './support/test.js';
import { askApproval } from './support/tools.js';

const DEEP = { id: 'deep', label: 'Deep', thinkingLevels: ['low', 'xhigh', 'ultra'], defaultThinkingLevel: 'xhigh' };
const CATALOG = [{ id: 'vendor/swift', isDefault: true }, DEEP, { id: 'gone', available: false }];

const chip = (chat) => part(chat.element, 'model-chip');
const options = (chat, group) => chat.element.getByRole('group', { name: group }).locator('label');
const radio = (chat, name) => chat.element.getByRole('radio', { name, exact: true });
const choice = (run) => run.input.forwardedProps.loquat;

test('docs/composer.md: "Model selector" works', async ({ page, site, open, agent }) => {
  site.files.set('/sample.js', samplesOf('composer.md')['Model selector'].js);
  await open('<loquat-chat endpoint="/agent"></loquat-chat><script type="module" src="/sample.js"></script>');
  const chat = new Chat(page.locator('loquat-chat'), agent);
  const [requests, commits] = [await chat.record('loquat-model-catalog-requested'), await chat.record('loquat-model-commit')];
  await expect(chip(chat)).toHaveAccessibleName('Model: GPT-5.6 extra high');
  await chip(chat).click();
  await radio(chat, 'Claude Code').click();
  await expect(options(chat, 'Model')).toHaveText(['Default', 'claude-sonnet-5']);
  await page.keyboard.press('Escape');
  expect([await requests(), await commits()]).toEqual([['codex', 'claude', 'codex'], []]);
  expect(choice(await chat.exchange('One', 'First'))).toEqual({ cliType: 'codex', model: '', thinkingLevel: 'xhigh' });

  await chip(chat).click();
  await radio(chat, 'Claude Code').click();
  await radio(chat, 'claude-sonnet-5').click();
  await expect(chip(chat)).toHaveText('sonnet 5');
  await expect(chip(chat)).toBeFocused();
  expect(await commits()).toEqual([{ cliType: 'claude', model: 'claude-sonnet-5', thinkingLevel: null }]);
  expect(choice(await chat.ask())).toEqual({ cliType: 'claude', model: 'claude-sonnet-5' });
});

test('the catalog alone decides what is listed', async ({ chat }) => {
  const refreshes = await chat.record('loquat-model-refresh-requested');
  await chat.configure({ models: { catalog: CATALOG } });
  await chip(chat).click();
  await expect(options(chat, 'Model')).toHaveText(['Defaultvendor/swift', 'vendor/swift', 'Deep']);
  await expect(options(chat, 'Reasoning')).toHaveCount(0);
  await radio(chat, 'Deep').click();
  await expect(options(chat, 'Reasoning')).toHaveText(['low', 'extra high', 'ultra']);
  await expect(radio(chat, 'extra high')).toBeChecked();

  await chat.button('Refresh the models').click();
  await chat.configure({ models: { catalog: CATALOG, loading: true } });
  await expect(part(chat.element, 'picker').getByRole('status')).toHaveText('Loading the models…');
  await chat.configure({ models: { catalog: CATALOG.slice(0, 1) } });
  await expect(options(chat, 'Model')).toHaveCount(2);
  await expect(chip(chat)).toHaveText('swift');
  expect([await refreshes(), choice(await chat.ask())]).toEqual([[null], { model: '' }]);
  await expect(part(chat.element, 'picker')).toBeHidden();
});

test('the chip is readable for any id, and goes with the catalog', async ({ chat }) => {
  const names = { 'anthropic/claude-opus-4-8': 'opus 4.8', 'claude-3-5-haiku-20241022': 'haiku 3.5', 'gpt-5.6': 'gpt-5.6', 'claude-': 'claude-', 'a/': 'a/' };
  for (const [model, name] of Object.entries(names)) {
    await chat.configure({ models: { model, catalog: [null, 7, {}] } });
    await expect(chip(chat)).toHaveText(name);
  }
  await chat.configure({ models: undefined });
  await expect(chip(chat)).toBeHidden();
  expect(choice(await chat.ask())).toBeUndefined();
});

test('the choice goes with a retry, a regenerate and an approval', async ({ chat, agent }) => {
  await chat.configure({ forwardedProps: { own: 1 }, models: { catalog: CATALOG, model: 'deep', modes: [{ id: 'plan' }], mode: 'plan' } });
  await expect(chip(chat)).toBeVisible();
  (await chat.ask()).refuse(500);
  await chip(chat).click();
  await radio(chat, 'low').click();
  const steps = [['Try again', (run) => run.say('Hi').finish()], ['Regenerate', askApproval], ['Approve', (run) => run.finish()]];
  for (const [name, play] of steps) {
    await chat.button(name).click();
    const run = await agent.next();
    expect(run.input.forwardedProps).toEqual({ own: 1, loquat: { model: 'deep', thinkingLevel: 'low', mode: 'plan' } });
    play(run);
  }
});

test('it works by keyboard, in German, and passes axe', async ({ page, openChat }) => {
  const chat = await openChat('lang="de" dir="rtl"');
  const commits = await chat.record('loquat-model-commit');
  await chat.configure({ models: { catalog: CATALOG } });
  await chip(chat).focus();
  for (const key of ['Enter', 'ArrowUp', 'Tab', 'ArrowDown']) await page.keyboard.press(key);
  await expect(options(chat, 'Denktiefe')).toHaveText(['niedrig', 'sehr hoch', 'ultra']);
  expect((await new AxeBuilder({ page }).include('loquat-chat').setLegacyMode().analyze()).violations).toEqual([]);
  await page.keyboard.press('Enter');
  await expect(chip(chat)).toBeFocused();
  await expect(chip(chat)).toHaveAttribute('aria-expanded', 'false');
  expect((await commits()).map(({ model, thinkingLevel }) => [model, thinkingLevel])).toEqual([['deep', 'xhigh'], ['deep', 'ultra']]);
});
