import { clipboard, expect, part, test } from './support/test.js';

const editor = (chat) => chat.element.getByRole('textbox', { name: 'Edit message' });

test('copy gives the markdown of a whole reply, without its reasoning', async ({ page, chat }) => {
  (await chat.ask('A *question*')).think('Hm').say('**One**').endMessage().call('c', 'look').result('c', 'ok').say('Two').finish();
  await chat.idle();
  for (const [index, text] of ['A *question*', '**One**\n\nTwo'].entries()) {
    await part(chat.element, 'copy-message').nth(index).click();
    expect(await clipboard(page)).toBe(text);
  }
});

test('editing and regenerating keep every version, with what followed it', async ({ page, chat, agent }) => {
  await chat.exchange('One', 'First');
  await chat.exchange('Two', 'Second');
  await chat.button('Regenerate').last().click();
  let run = await agent.next();
  expect(run.history).toEqual(['user: One', 'assistant: First', 'user: Two']);
  await expect(chat.button('Edit message')).toHaveCount(0);
  run.say('Second again').finish();
  await expect(chat.versions).toHaveText('2 / 2');

  await chat.button('Edit message').first().click();
  await expect(editor(chat)).toBeFocused();
  await editor(chat).fill('Uno');
  await page.keyboard.press('Enter');
  run = await agent.next();
  expect(run.history).toEqual(['user: Uno']);
  run.say('Primero').finish();
  await chat.idle();

  await chat.button('Previous version').press('Enter');
  await expect(chat.messages).toHaveText(['One', 'First', 'Two', 'Second again']);
  await expect(chat.button('Previous version').first()).toBeFocused();
  await chat.button('Previous version').last().click();
  await expect(chat.messages.last()).toHaveText('Second');
  await chat.button('Next version').first().click();
  await expect(chat.messages).toHaveText(['Uno', 'Primero']);
  await chat.button('Previous version').click();
  expect((await chat.ask('Three')).history).toEqual(['user: One', 'assistant: First', 'user: Two', 'assistant: Second', 'user: Three']);
});

test('an answer is not lost when the next attempt fails with nothing', async ({ chat, agent }) => {
  await chat.exchange('One', 'First');
  await chat.button('Regenerate').click();
  (await agent.next()).refuse(500);
  await expect(chat.alert).toBeVisible();
  await chat.button('Previous version').click();
  await expect(chat.answers).toHaveText('First');
  await expect(chat.alert).toHaveCount(0);
});

test("an input method's Enter does not send an edit, and Escape leaves the message as it was", async ({ page, chat, agent }) => {
  await chat.exchange('One', 'First');
  await chat.button('Edit message').click();
  await expect(editor(chat)).toBeFocused();
  const browser = await page.context().newCDPSession(page);
  await browser.send('Input.imeSetComposition', { text: 'に', selectionStart: 1, selectionEnd: 1 });
  await editor(chat).dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await browser.send('Input.insertText', { text: '二' });
  await editor(chat).dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  await expect(editor(chat)).toHaveValue('One二');
  await page.keyboard.press('Escape');
  await expect(chat.bubbles).toHaveText('One');
  await expect(chat.button('Edit message')).toBeFocused();
  expect(agent.runs).toHaveLength(1);
});

test('feedback names the answer, and can be changed or taken back', async ({ chat }) => {
  const heard = await chat.record('loquat-feedback');
  await chat.exchange('One', 'First');
  for (const name of ['Good answer', 'Bad answer']) await chat.button(name).click();
  await expect(chat.element.getByRole('button', { pressed: true })).toHaveAccessibleName('Bad answer');
  await chat.button('Bad answer').click();
  const { threadId, messages } = await chat.snapshot();
  expect(await heard()).toEqual(['up', 'down', null].map((rating) => ({ threadId, messageId: messages[1].id, rating })));
});

for (const [attributes, names] of [
  ['protocol="agentkit"', ['Copy message', 'Copy message', 'Good answer', 'Bad answer']],
  ['memory="agent" actions="edit regenerate feedback"', ['Good answer', 'Bad answer']],
  ['actions="edit"', ['Edit message']],
]) {
  test(`the actions with ${attributes}`, async ({ openChat }) => {
    const chat = await openChat(attributes);
    await chat.call('hydrate', [{ id: '1', role: 'user', content: 'Q' }, { id: '2', role: 'assistant', content: 'A' }]);
    expect(await chat.transcript.getByRole('button').evaluateAll((buttons) => buttons.map(({ ariaLabel }) => ariaLabel))).toEqual(names);
  });
}

test('the end of a run moves no text', async ({ chat }) => {
  const run = (await chat.ask()).say('Line\n\n'.repeat(60) + 'Last');
  const last = chat.answers.getByText('Last');
  const before = await last.boundingBox();
  run.finish();
  await chat.idle();
  expect(await last.boundingBox()).toEqual(before);
});
