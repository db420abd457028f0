import AxeBuilder from '@axe-core/playwright';
import { fence, paragraphs, times } from './support/content.js';
import { clipboard, countColours, expect, part, test } from './support/test.js';

const RICH = `## Plan

Some **bold**, ~~old~~, \`code\`, $x^2$, a [link](https://example.com), a note[^1] and ![a chart](/chart.svg).

- [x] Done
- [ ] Open

> Quoted

${fence('js', '// Comment\nconst total = sum(new Cart().items, 1, "text");')}
|${times(30, () => 'Heading').join('|')}|
|${'-|'.repeat(30)}
|${'cell|'.repeat(30)}

$$${times(80, () => 'x').join('+')}$$

[^1]: The note.
`;

async function expectAccessible(page, state) {
  const { violations } = await new AxeBuilder({ page }).include('loquat-chat').setLegacyMode().analyze();
  expect.soft(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 100)}`)), state).toEqual([]);
}

for (const theme of ['light', 'dark']) {
  test(`axe finds nothing in the ${theme} theme`, async ({ page, openChat }) => {
    await page.setViewportSize({ width: 900, height: 1_400 });
    const chat = await openChat(`theme="${theme}" prompts='["Try this"]'`);
    await expectAccessible(page, 'empty');

    const run = await chat.ask();
    run.think('Thought').endMessage().call('c1', 'lookup', { city: 'Oslo' }).result('c1', '{"ok":true}').call('c2', 'slow').say(RICH);
    await chat.submit('Queued');
    await expect(chat.answers.locator('math')).toHaveCount(2);
    await expect.poll(() => countColours(chat.answers.locator('pre'))).toBeGreaterThan(1);
    await chat.unfold();
    await part(chat.tools.first(), 'fold-head').click();
    await expectAccessible(page, 'running');

    run.fail('Overloaded');
    await expect(chat.alert).toBeVisible();
    await expectAccessible(page, 'failed');
  });

  test(`axe finds nothing in the cards, the controls or the layouts, in the ${theme} theme`, async ({ page, openChat, agent }) => {
    test.slow();
    await page.setViewportSize({ width: 1_000, height: 1_800 });
    const chat = await openChat(`theme="${theme}" rail attachments accept=".txt"`);
    await chat.configure({ prompts: [{ title: 'Group', prompts: ['Try this'] }], commands: [{ name: 'help', description: 'Says how' }], chips: [{ label: 'Page' }] });
    await chat.element.evaluate((element) => {
      const proposals = ['pending', 'pending', 'busy', 'accepted', 'rejected'].map((status) => ({ title: status, status, description: 'Why', error: 'No', changes: [{ label: 'Price', from: 1, to: 2 }] }));
      element.cards = { proposals: (container) => container.append(Object.assign(document.createElement('loquat-proposals'), { proposals, lang: 'en' })) };
      element.setAttribute('data-loquat-theme', element.getAttribute('theme'));
    });
    await chat.element.locator('[type=file]').setInputFiles(['a.txt', 'b.exe'].map((name) => ({ name, mimeType: 'text/plain', buffer: Buffer.from('x') })));
    await chat.submit('Held');
    await chat.input.fill('/');
    await expect(chat.element.getByRole('option')).toBeVisible();
    await expectAccessible(page, 'composing');

    await chat.button('Remove b.exe').click();
    const run = (await chat.ask()).extend('status', { step: 'Searching' });
    times(7, (index) => run.call(`c${index}`, 'look', { index }).result(`c${index}`, index % 2 ? '[]' : 'Found'));
    run.emit('TOOL_CALL_RESULT', { messageId: 'r', toolCallId: 'c6', content: 'Down', metadata: { 'loquat.error': 'Down' } }).call('open', 'slow');
    await expect(chat.tools.last()).toContainText('slow');
    await expectAccessible(page, 'working');

    run.finish();
    await chat.button('Regenerate').click();
    const questions = [{ id: 'q', prompt: 'Which?', allowOther: true, options: ['A', 'B'].map((id) => ({ id, label: id, detail: 'More' })) }];
    const again = (await agent.next()).say('Text').extend('questions', { id: 'f', questions }).extend('citation', { title: 'Source', url: 'https://example.com' });
    again.emit('CUSTOM', { name: 'proposals', value: {} }).extend('followups', { prompts: ['Why?'] }).finish();
    for (const name of ['A More', 'Good answer', 'Edit message']) await chat.button(name).click();
    await expectAccessible(page, 'answered');
    await chat.button('Submit').click();
    await chat.button('Rename Hello').press('Enter');
    await expectAccessible(page, 'locked and renaming');
    await page.keyboard.press('Escape');
    await chat.button('Delete Hello').press('Enter');
    await expectAccessible(page, 'confirming');
    await page.keyboard.press('Escape');

    await chat.configure({ layout: 'popup' });
    await expectAccessible(page, 'closed');
    await chat.button('Open chat').click();
    await chat.button('Chats').click();
    await expectAccessible(page, 'drawer');
  });
}

test('the start and the end of a reply are announced, and never its pieces', async ({ chat }) => {
  const live = chat.element.getByRole('status');
  const changes = await live.evaluateHandle((region) => {
    const seen = [];
    new MutationObserver(() => seen.push(region.textContent)).observe(region, { childList: true, characterData: true, attributes: true, subtree: true });
    return seen;
  });
  const browser = await chat.page.context().newCDPSession(chat.page);
  async function spoken() {
    const { nodes } = await browser.send('Accessibility.getFullAXTree');
    const words = (node) => (node.role.value === 'StaticText' ? [node.name.value] : nodes.filter(({ parentId }) => parentId === node.nodeId).flatMap(words));
    return words(nodes.find(({ role }) => role?.value === 'status'));
  }
  const run = (await chat.ask()).say('Some words');
  await expect(chat.answers).toHaveText('Some words');
  run.say(' in **bold**.\n\n## Next\n\n- [One](/one)\n- `two`').finish();
  await expect.poll(spoken).toEqual(['Answer ready', 'Some words in bold. Next One two']);
  expect((await changes.jsonValue()).filter(Boolean)).toEqual(['Answering', 'Answer ready']);
  await expect(chat.input).toBeFocused();
  await expect(live).toBeEmpty({ timeout: 10_000 });
});

test('the keyboard alone sends, stops, attaches, copies and changes thread, and shows where it is', async ({ page, openChat, agent }) => {
  const chat = await openChat('rail attachments');
  await expect(chat.button('Attach files')).toBeVisible();
  async function press(name) {
    const target = chat.button(name).last();
    for (let tabs = 0; !(await target.evaluate((button) => button.matches(':focus'))); tabs++) {
      expect(tabs, name).toBeLessThan(30);
      await page.keyboard.press('Tab');
    }
    await expect(target).toHaveCSS('outline-style', 'solid');
    await expect(target).toHaveCSS('opacity', '1');
    await page.keyboard.press('Enter');
  }
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press('Attach files')]);
  await chooser.setFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('x') });
  await expect(chat.files.getByRole('progressbar')).toHaveCount(0);
  await page.keyboard.press('Control+k');
  await page.keyboard.type('First');
  await press('Send');
  (await agent.next()).say('Partial');
  await expect(chat.answers).toHaveText('Partial');
  await press('Stop');
  await press('Copy message');
  expect(await clipboard(page)).toBe('Partial');
  await press('New chat');
  await expect(chat.messages).toHaveCount(0);
  await press('First');
  await expect(chat.answers).toHaveText('Partial');
});

test('the keyboard keeps its place when the control that it pressed goes away', async ({ page, chat }) => {
  const focused = chat.element.locator(':focus');
  const run = (await chat.ask()).say(`![Chart](/chart.svg)\n\n${paragraphs(40)}`);
  await expect(chat.answers).toContainText('n39n');
  await page.keyboard.press('Tab');
  await expect(chat.stopButton).toBeFocused();
  await expect(chat.stopButton).toHaveCSS('outline-style', 'solid');
  run.finish();
  await chat.idle();
  await chat.scrollTo(0);
  expect.soft(await focused.count(), 'after Stop has turned into Send').toBe(1);
  for (const [name, control] of [['a picture', part(chat.element, 'blocked-media')], ['the jump button', chat.jumpButton]]) {
    await control.press('Enter');
    await chat.rest();
    expect.soft(await focused.count(), `after ${name}`).toBe(1);
  }
});
