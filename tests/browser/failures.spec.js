import { frame } from './support/agent.js';
import { Chat, expect, part, setAttribute, test } from './support/test.js';

/** Retries, and checks that the agent gets `history` and that the failure leaves no trace. */
async function expectRecovery(chat, history) {
  await chat.retryButton.click();
  const run = await chat.agent.next();
  expect(run.history).toEqual(history);
  run.say('Recovered').finish();
  await expect(part(chat.element, 'message')).toHaveText([...history.map((line) => line.replace(/^\w+: /, '')), 'Recovered']);
  await expect(chat.alert).toHaveCount(0);
  await expect(chat.ending).toHaveCount(0);
}

const interruptions = {
  'an error from the agent': [(run) => run.fail('Quota <b>spent</b>'), /ran into an error.*Quota <b>spent<\/b>/],
  'a stream that ends early': [(run) => run.end(), /cut off/],
  'a stream that ends inside an event': [(run) => run.write('data: {"type":"TEXT_MESS').end(), /cut off/],
  'a dropped connection': [(run) => run.cut(), /cut off/],
};
for (const [name, [interrupt, words]] of Object.entries(interruptions)) {
  test(`${name} keeps all text and offers a retry`, async ({ chat }) => {
    await chat.exchange('First', 'One');
    const run = (await chat.ask('Second')).say('Half an answer');
    await expect(chat.answers.last()).toHaveText('Half an answer');
    await chat.input.fill('Draft');
    interrupt(run);
    await expect(chat.alert).toHaveText(words);
    await expect(part(chat.element, 'message')).toHaveText(['First', 'One', 'Second', 'Half an answer']);
    await expect(chat.ending).toHaveText('Incomplete.');
    await expectRecovery(chat, ['user: First', 'assistant: One', 'user: Second']);
    await expect(chat.input).toHaveValue('Draft');
  });
}

test('an answer that is not a stream gives one readable line', async ({ chat }) => {
  const html = (title) => `<!DOCTYPE html><html><head><TITLE>${title}</TITLE></head><body><h1>Noise</h1></body></html>`;
  const answers = [
    [401, 'application/json', '{"error":{"message":"Bad key"}}', /refused \(HTTP 401\)\s*Bad key$/],
    [422, 'application/json', '{"detail":[{"msg":"Field required"}]}', /HTTP 422\)\s*Field required$/],
    [502, 'text/html', html('Bad\n  Gateway'), /HTTP 502\)\s*Bad Gateway$/],
    [503, 'text/html', html('We&#39;ll be back &amp; better'), /unavailable\s*We'll be back & better$/],
    [500, 'text/plain', 'long '.repeat(50_000), /HTTP 500\)\s*(long ){10,80}\S*…$/],
    [404, 'text/plain', '', /HTTP 404\)$/],
    [200, 'text/html', html('My app'), /could not be read.*My app/],
    [200, 'application/json', '{"answer":"Hi"}', /could not be read.*(stream|AG-UI)/i],
  ];
  await chat.submit('Hello');
  for (const [index, [status, type, body, words]] of answers.entries()) {
    if (index > 0) await chat.retryButton.click();
    (await chat.agent.next()).respond(status, type, body);
    await expect(chat.alert).toBeVisible();
    expect.soft(await chat.alert.textContent()).toMatch(words);
    await expect(chat.bubbles).toHaveText(['Hello']);
  }
  await expectRecovery(chat, ['user: Hello']);
});

test('an agent that cannot be reached is named as the cause', async ({ otherSite, openChat }) => {
  const chat = await openChat(`endpoint="${otherSite.origin}/agent"`);
  otherSite.close();
  await chat.submit('Hello');
  await expect(chat.alert).toContainText('Could not reach the agent');
  await setAttribute(chat.element, 'endpoint', '/agent');
  await expectRecovery(chat, ['user: Hello']);
});

test('a missing or wrong attribute is named', async ({ page, open, agent }) => {
  await open('<loquat-chat protocol="smoke-signals" credentials="yes"></loquat-chat>');
  const chat = new Chat(page.locator('loquat-chat'), agent);
  await chat.submit('Hello');
  for (const [name, value] of Object.entries({ protocol: 'AG-UI', endpoint: '/agent', credentials: 'omit' })) {
    if (name !== 'protocol') await chat.retryButton.click();
    await expect(chat.alert).toContainText(`${name} attribute`);
    await setAttribute(chat.element, name, value);
  }
  await expectRecovery(chat, ['user: Hello']);
});

test('a new message after a failure carries the partial answer', async ({ chat }) => {
  (await chat.ask('First')).say('Half').end();
  await expect(chat.alert).toBeVisible();
  expect((await chat.ask('Go on')).history).toEqual(['user: First', 'assistant: Half', 'user: Go on']);
  await expect(chat.alert).toHaveCount(0);
  await expect(chat.ending).toHaveText('Incomplete.');
});

test('broken and unknown events cost nothing else', async ({ chat }) => {
  const run = (await chat.ask()).say('Before');
  run.write('data: {not json\n\n: a comment\r\n\r\n').emit('FROM_THE_FUTURE').say(' and after').finish();
  await chat.idle();
  await expect(chat.answers).toHaveText('Before and after');
  await expect(chat.alert).toHaveCount(0);
});

test('a character split across reads comes out whole', async ({ chat }) => {
  const run = (await chat.ask()).say('Fruit: ');
  const bytes = Buffer.from(frame({ type: 'TEXT_MESSAGE_CONTENT', messageId: run.messageId, delta: '枇杷' }));
  const middle = bytes.indexOf('枇') + 1;
  // Once the first event shows, the half that was written with it has been read.
  run.write(Buffer.concat([Buffer.from(frame({ type: 'TEXT_MESSAGE_CONTENT', messageId: run.messageId, delta: 'a ' })), bytes.subarray(0, middle)]));
  await expect(chat.answers).toHaveText('Fruit: a');
  run.write(bytes.subarray(middle));
  await expect(chat.answers).toHaveText('Fruit: a 枇杷');
});

test('a surrogate pair split across deltas comes out whole', async ({ chat }) => {
  const run = (await chat.ask('Smile')).say('Here \ud83d');
  await expect(chat.answers).toHaveText('Here');
  run.say('\ude00!').finish();
  await expect(chat.answers).toHaveText('Here 😀!');
  expect((await chat.ask()).history).toContain('assistant: Here 😀!');
});
