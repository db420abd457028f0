import AxeBuilder from '@axe-core/playwright';
import { fence, paragraphs, times } from './support/content.js';
import { countColours, expect, part, test } from './support/test.js';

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
    for (const fold of [chat.reasoning, chat.tools.first()]) await part(fold, 'fold-head').click();
    await expectAccessible(page, 'running');

    run.fail('Overloaded');
    await expect(chat.alert).toBeVisible();
    await expectAccessible(page, 'failed');
  });
}

test('the start and the end of a reply are announced, and never its pieces', async ({ chat }) => {
  const live = chat.element.locator('[role=status], [role=log], [role=alert], [aria-live]');
  const run = (await chat.ask()).say('Some words');
  await expect(chat.answers).toHaveText('Some words');
  await expect(live).toHaveText(['Answering']);
  run.finish();
  await expect(live).toHaveText([/Answer ready/]);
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
