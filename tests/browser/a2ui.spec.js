// `<loquat-surface>` and the components of the basic catalog.
import AxeBuilder from '@axe-core/playwright';
import { FORM, at, call, column, create, examples, text, write } from './support/a2ui.js';
import { times } from './support/content.js';
import { samplesOf } from './support/manual.js';
import { expect, part, test as base } from './support/test.js';

const test = base.extend({
  /** Opens a page that is one surface element with these messages. Its actions collect in `actions`. */
  draw: ({ page, open }, use) =>
    use(async (operations, attributes = '') => {
      await open(`<loquat-surface ${attributes}></loquat-surface>`, { script: 'window.actions = []; addEventListener("loquat-action", (event) => actions.push(event.detail))' });
      const element = page.locator('loquat-surface');
      await element.evaluate((surface, given) => void (surface.operations = given), operations);
      await expect(part(element, 'surface')).toBeAttached();
      return element;
    }),
});
test.use({ timezoneId: 'UTC' });

const add = (element, message) => element.evaluate((surface, more) => void (surface.operations = [...surface.operations, more]), message);
const button = (action, more) => [{ id: 'go', component: 'Button', child: 'label', action, ...more }, text('label', 'Go')];

for (const [version, theme] of [['v0_9', 'light'], ['v1_0', 'dark']]) {
  test(`the official examples of ${version} have their text, fit a phone and pass axe in the ${theme} theme`, async ({ page, open, foreignRequests }) => {
    const all = examples(version);
    test.skip(all.length === 0, 'the corpus is not present');
    await page.setViewportSize({ width: 360, height: 700 });
    await open(`<loquat-surface theme="${theme}"></loquat-surface>`.repeat(all.length), {
      style: theme === 'dark' ? 'html { background: #161615 }' : '',
      script: 'addEventListener("loquat-surface-error", (event) => reportError(new Error(event.detail.message)))',
    });
    const elements = page.locator('loquat-surface');
    await elements.evaluateAll((surfaces, given) => surfaces.forEach((surface, index) => (surface.operations = given[index].messages)), all);
    await expect(part(page, 'surface')).toHaveCount(all.length);
    const drawn = await elements.evaluateAll((surfaces) => surfaces.map(({ shadowRoot }) => [...shadowRoot.querySelectorAll('.a2-text')].map((inner) => inner.textContent)));
    const expected = (source) => (source.includes('\n') ? expect.any(String) : source.replace(/^#+ |\*/g, ''));
    expect(drawn).toEqual(all.map(({ texts }) => texts.map(expected)));
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    // The agent chooses the levels of headings.
    const { violations } = await new AxeBuilder({ page }).include('loquat-surface').disableRules(['heading-order']).setLegacyMode().analyze();
    expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`))).toEqual([]);
    expect(foreignRequests).toEqual([]);
  });
}

test('docs/a2ui.md: "On its own" works', async ({ page, open, site }) => {
  const { html, js } = samplesOf('a2ui.md')['On its own'];
  site.files.set('/sample.js', js);
  await open(`${html}<script type="module" src="/sample.js"></script>`);
  await expect(page.getByText('Hello, Ada')).toBeVisible();
  await page.getByLabel('Name').fill('<b>Grace');
  await expect(page.getByText('Hello, <b>Grace')).toBeVisible();
});

test.describe('in Berlin', () => {
  test.use({ timezoneId: 'Europe/Berlin' });

  test('each input is bound both ways, and values follow the language and the zone', async ({ page, draw }) => {
    const options = ['Pot', 'Soil', 'Stake'].map((label) => ({ label, value: label.toLowerCase() }));
    const inputs = [
      { id: 'gift', component: 'CheckBox' },
      { id: 'count', component: 'Slider', max: 10, steps: 4 },
      { id: 'extras', component: 'ChoicePicker', options, variant: 'multipleSelection', displayStyle: 'chips', filterable: true },
      { id: 'when', component: 'DateTimeInput', enableDate: true, enableTime: true },
    ].map((input) => ({ ...input, label: input.id, value: at(`/${input.id}`) }));
    const summary = text('sum', call('formatString', { value: "${formatCurrency(value: ${/count}, currency: 'EUR')} ${formatDate(value: ${/when}, format: 'EEEE HH:mm')}" }));
    const data = { gift: true, count: 5, extras: ['pot'], when: '2030-07-01T10:00:00Z' };
    await draw([create([column('gift', 'count', 'extras', 'when', 'sum', 'go'), ...inputs, summary, ...button({ event: { name: 'order', context: { all: at('/') } } })], data)], 'lang="de"');
    await expect(page.getByLabel('when')).toHaveValue('2030-07-01T12:00');
    await page.getByLabel('gift').click();
    await page.getByRole('slider').press('ArrowRight');
    await page.getByRole('searchbox').fill('ST');
    await expect(page.getByLabel('Soil')).toBeHidden();
    await page.getByLabel('Stake').check();
    await page.getByLabel('when').fill('2030-01-01T09:30');
    await expect(page.getByText('7,50 € Dienstag 09:30')).toBeVisible();
    await page.getByRole('button').click();
    expect(await page.evaluate('actions[0].context.all')).toEqual({ gift: false, count: 7.5, extras: ['pot', 'stake'], when: '2030-01-01T08:30:00.000Z' });
  });
});

test('a failing check holds a button back, and shows once its field was left', async ({ page, draw }) => {
  const checks = { '@checks': [{ condition: call('email', { value: at('/mail') }), message: 'Not an address' }] };
  await draw([create([column('mail', 'go'), { id: 'mail', component: 'TextField', label: 'Mail', value: at('/mail'), ...checks }, ...button({ event: { name: 'go' } }, checks)])]);
  const [input, go] = [page.getByLabel('Mail'), page.getByRole('button')];
  await input.pressSequentially('a@b');
  await expect(input).toHaveAccessibleDescription('');
  await go.press('Enter');
  await expect(input).toHaveAccessibleDescription('Not an address');
  await input.fill('a@b.c');
  await go.click();
  expect(await page.evaluate('actions.length')).toBe(1);
});

test('tabs and a modal work by keyboard', async ({ page, draw }) => {
  const tabs = { id: 'root', component: 'Tabs', tabs: [{ title: 'A', child: 'first' }, { title: 'B', child: 'modal' }] };
  await draw([create([tabs, text('first', 'First'), { id: 'modal', component: 'Modal', trigger: 'more', content: 'inside' }, text('more', 'More'), text('inside', 'Inside')])]);
  await page.getByRole('tab', { name: 'A' }).press('ArrowRight');
  await expect(page.getByText('First')).toBeHidden();
  for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
  await expect(page.getByRole('dialog', { name: 'More' })).toContainText('Inside');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('button', { name: 'More' })).toBeFocused();
});

test('one value touches only what is bound to it', async ({ draw }) => {
  const list = { id: 'root', component: 'List', children: { componentId: 'row', path: '/rows' } };
  const element = await draw([create([list, text('row', at('name'))], { rows: times(300, (index) => ({ name: `Row ${index}` })) })]);
  const touched = await element.evaluate((surface, message) => {
    const observer = new MutationObserver(() => {});
    observer.observe(surface.shadowRoot, { subtree: true, childList: true, attributes: true, characterData: true });
    surface.operations = [...surface.operations, message];
    return observer.takeRecords().map(({ target }) => target.textContent);
  }, write('/rows/7/name', 'New'));
  expect(touched).toEqual(['New']);
  await add(element, write('/rows', [{ name: 'Only' }]));
  await expect(element.getByRole('listitem')).toHaveText(['Only']);
});

test('nothing is fetched or opened from an address that the agent chose', async ({ page, site, draw }) => {
  const components = [
    column('shut', 'open', 'video', 'marked', 'go'),
    { id: 'shut', component: 'Image', url: '/shut.svg', description: 'Chart' },
    { id: 'open', component: 'Image', url: '/allowed/open.svg' },
    { id: 'video', component: 'Video', url: '/allowed/film', posterUrl: '/poster.svg' },
    text('marked', '![x](/marked.svg)'),
    ...button({ functionCall: call('openUrl', { url: at('/link') }) }),
  ];
  const element = await draw([create(components, { link: 'javascript:void 0' }, { theme: { iconUrl: '/logo.svg' } })], 'allow-urls="/allowed/"');
  await page.evaluate('window.opened = []; window.open = (url) => opened.push(url); 0');
  await page.getByRole('button', { name: 'Go' }).click();
  await add(element, write('/link', '/there'));
  await page.getByRole('button', { name: 'Go' }).click();
  expect(await page.evaluate('opened')).toEqual([`${site.origin}/there`]);
  await page.getByRole('button', { name: 'Chart' }).click();
  await expect.poll(() => site.requests.filter((path) => path.endsWith('.svg'))).toEqual(['/allowed/open.svg', '/shut.svg']);
});

test('a custom element gets only its declared properties, and can write and act', async ({ page, draw }) => {
  const stars = { id: 'book', component: 'Stars', value: at('/name'), title: 'Undeclared', action: FORM[3].action };
  const element = await draw([create(FORM.with(3, stars), { name: 'Ada', note: '' })]);
  await element.evaluate((surface) => {
    customElements.define('star-rating', class extends HTMLElement {});
    surface.catalog = { components: { Stars: { element: 'star-rating', schema: { properties: { value: {} } } } } };
  });
  const rating = page.locator('star-rating');
  await expect(rating).toHaveJSProperty('value', 'Ada');
  await expect(rating).toHaveJSProperty('title', '');
  await rating.evaluate((own) => ['loquat-input', 'loquat-press'].forEach((name) => own.dispatchEvent(new CustomEvent(name, { bubbles: true, detail: 'Grace' }))));
  await expect(page.getByLabel('Name')).toHaveValue('Grace');
  expect(await page.evaluate('actions[0].context')).toEqual({ who: 'Grace' });
});
