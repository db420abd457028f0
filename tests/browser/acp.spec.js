// Coding agents behind `loquat serve --acp`, and what a server's catalog does to the composer.
import { acpCommand } from '../agents/start.js';
import { button, expect, part, test } from './support/backend.js';

const radio = (chat, name) => chat.element.getByRole('radio', { name });

test('an agent with no catalog costs no request and shows no selector', async ({ page, openServed, backend }) => {
  const urls = [];
  page.on('request', (request) => urls.push(request.url()));
  const chat = await openServed();
  await chat.exchange('Hello', 'Hi');
  expect(backend.requests).toContain('GET /capabilities');
  expect(urls.filter((url) => /selector|\/models/.test(url))).toEqual([]);
  await expect(part(chat.element, 'selector')).toHaveCount(0);
});

test.describe("the protocol's example agent", () => {
  test.use({ acp: acpCommand('node_modules/@agentclientprotocol/sdk/dist/examples/agent.js') });

  test('a turn goes on through a reload in mid-run and one at its request for permission', async ({ page, chat }) => {
    await chat.submit('Improve the project');
    await expect(chat.answers).toHaveText([/^I'll help you/]);
    await page.reload();
    await expect(button(chat, 'Allow this change')).toBeVisible();
    await page.reload();
    await expect(part(chat.element, 'ask')).toContainText('Modifying critical configuration file');
    await button(chat, 'Allow this change').click();
    await expect(chat.answers).toHaveText([/^I'll help you.*situation\.$/, /^Now I understand/, /^Perfect!/]);
    await chat.idle();
    await expect(part(chat.element, 'selector')).toBeHidden();
  });

  test('Stop cancels a turn, and the next can be refused', async ({ chat }) => {
    await chat.submit('One');
    await expect(chat.answers).toHaveCount(1);
    await chat.stopButton.click();
    await expect(chat.ending).toContainText('Stopped');
    await chat.submit('Two');
    await button(chat, 'Skip this change').click();
    await expect(chat.answers).toHaveText([/^I'll help you/, /^I'll help you/, /^Now I understand/, /^I understand you prefer not/]);
  });
});

test.describe('an agent with models, modes and commands', () => {
  test.use({ acp: acpCommand('tests/agents/acp_agent.js') });

  test('the chips follow the person, the agent and the thread', async ({ page, chat }) => {
    const [model, mode] = [part(chat.element, 'model-chip'), part(chat.element, 'mode-chip')];
    await model.click();
    await radio(chat, 'Deep').click();
    await radio(chat, 'high').click();
    await mode.click();
    await radio(chat, 'Plan').click();
    await chat.submit('chosen');
    await expect(chat.answers).toHaveText(['deep high plan']);
    await chat.submit('mode auto');
    await expect(mode).toHaveText('Auto');
    await chat.submit('chosen');
    await expect(chat.answers.last()).toHaveText('deep high auto');
    await page.reload();
    await expect(model).toHaveAccessibleName('Model: Deep high');
    await chat.element.evaluate((element) => element.store.newThread());
    await expect(mode).toHaveText('Ask');
    await chat.submit('chosen');
    await expect(chat.answers).toHaveText(['swift low ask']);
  });

  test("a thread in the background does not get the shown thread's mode", async ({ chat, backend }) => {
    const mode = part(chat.element, 'mode-chip');
    await expect(mode).toHaveText('Ask');
    const release = backend.hold(/threads\/t\/events/);
    await chat.submit('pid');
    await chat.submit('chosen');
    await expect(chat.queued).toHaveCount(1);
    await chat.element.evaluate((element) => element.store.newThread());
    await mode.click();
    await radio(chat, 'Auto').click();
    release();
    await expect.poll(async () => (await backend.call('GET', '/threads/t/messages')).messages.at(-1).content).toBe('swift low ask');
  });

  test("its commands follow the host's in the menu", async ({ chat }) => {
    await chat.configure({ commands: ['new'] });
    await expect(part(chat.element, 'model-chip')).toBeVisible();
    await chat.input.fill('/');
    await expect(chat.element.getByRole('option')).toHaveText(['/new', '/echoRepeat the prompt']);
    for (const key of ['ArrowDown', 'Enter', 'Enter']) await chat.input.press(key);
    await expect(chat.answers).toContainText('/echo');
  });
});
