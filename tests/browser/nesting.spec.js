// Named steps, subagents and roles, live and from a server's store.
import { expect, part, test } from './support/backend.js';

const headOf = (fold) => fold.locator('> [part~=fold-head]');
const named = (scope, name) => part(scope, 'subagent').filter({ has: scope.page().locator(`> button .label:text-is("${name}")`) });
const step = (run, edge, stepName) => run.emit(`STEP_${edge}`, { stepName });
const begin = (run, subagentRunId, name, more) => run.emit('SUBAGENT_STARTED', { subagentRunId, name, ...more });
const speak = (run, messageId, delta, more) =>
  run.emit('TEXT_MESSAGE_START', { messageId, role: 'assistant', ...more }).emit('TEXT_MESSAGE_CONTENT', { messageId, delta }).emit('TEXT_MESSAGE_END', { messageId });

/** Checks what is shown now, once the server's page has replaced it, and after a reload. */
async function finishAndReload(chat, end, check) {
  const stored = chat.page.waitForResponse(/messages\?.*limit=/);
  end();
  await stored;
  await check();
  await chat.page.reload();
  await check();
}

test('calls are nested under their steps, which outlast a snapshot and a reload', async ({ chat, agent }) => {
  const run = await chat.ask();
  step(step(run, 'STARTED', 'research'), 'STARTED', 'search').call('a', 'web').result('a', 'Found');
  await expect(part(chat.element, 'step')).toHaveText(['researchRunning…', 'searchRunning…']);
  step(step(run, 'FINISHED', 'search').call('b', 'read').result('b', 'Read'), 'FINISHED', 'research').call('c', 'note').result('c', 'Noted');
  speak(run, 'answer', 'The answer');
  await expect(chat.answers).toHaveText('The answer');
  const messages = (await chat.snapshot()).messages.filter(({ role }) => role !== 'activity');
  await finishAndReload(chat, () => run.snapshot(messages).finish(), async () => {
    await chat.unfold();
    const items = chat.thinking.getByRole('listitem');
    await expect(items).toHaveText([/researchDone/, /searchDone/, /web/, /read/, /note/]);
    expect(await items.evaluateAll((all) => all.map(({ ariaLevel }) => ariaLevel))).toEqual([null, '2', '3', '2', null]);
  });
  await chat.submit('More');
  expect((await agent.next()).input.messages).toHaveLength(messages.length + 1);
});

test('a step that is open when the run fails has the error', async ({ chat }) => {
  const run = step(await chat.ask(), 'STARTED', 'plan');
  await finishAndReload(chat, () => run.fail('No quota'), () => expect(part(chat.element, 'step')).toHaveText('planFailedNo quota'));
});

test('subagents that work at once and start their own each keep their part, also after a reload', async ({ chat }) => {
  const run = (await chat.ask()).call('c', 'delegate', { task: 'Find' });
  begin(run, 'a', 'Scout', { description: 'Find the shop', parentToolCallId: 'c' });
  begin(run, 'b', 'Critic');
  speak(run, 'a1', 'Scout begins', { subagentRunId: 'a' });
  speak(run, 'b1', 'Critic begins', { subagentRunId: 'b' });
  begin(run, 'n', 'Mapper', { parentSubagentRunId: 'a' });
  run.emit('TOOL_CALL_START', { toolCallId: 'm', toolCallName: 'open_map', subagentRunId: 'n' }).emit('TOOL_CALL_END', { toolCallId: 'm' }).result('m', 'Open');
  speak(run, 'a2', 'Scout ends', { subagentRunId: 'a' });
  const [scout, critic] = ['Scout', 'Critic'].map((name) => named(chat.element, name));
  await expect(part(named(scout, 'Mapper'), 'tool')).toHaveText(/open_map/);
  await expect(headOf(scout)).toHaveText('ScoutFind the shopRunning…');
  run.emit('SUBAGENT_FINISHED', { subagentRunId: 'n' }).emit('SUBAGENT_FINISHED', { subagentRunId: 'a' }).result('c', 'Here');
  run.emit('SUBAGENT_ERROR', { subagentRunId: 'b', message: 'Out of <b>time</b>' });
  await finishAndReload(chat, () => run.say('All done').finish(), async () => {
    await expect(chat.answers).toHaveText(['All done']);
    await expect(critic).toHaveText('CriticFailedOut of <b>time</b>');
    await headOf(scout).press('Enter');
    await expect(part(scout, 'markdown')).toHaveText(['Scout begins', 'Scout ends']);
    await expect(part(scout, 'tool').first()).toHaveText(/delegate.*Here/);
    await expect(headOf(named(scout, 'Mapper'))).toHaveText('Mapper1 stepDone');
  });
});

test('subagents that nothing announced or that name each other hide nothing, and Stop ends them', async ({ chat }) => {
  const run = await chat.ask();
  speak(run, 'x1', 'Unannounced', { subagentRunId: 'x', name: 'helper' });
  begin(begin(run, 'a', 'First', { parentSubagentRunId: 'b' }), 'b', 'Second', { parentSubagentRunId: 'a' });
  speak(run, 'a1', 'In a circle', { subagentRunId: 'a' });
  await expect(part(named(chat.element, 'helper'), 'markdown')).toHaveText('Unannounced');
  await expect(part(named(named(chat.element, 'Second'), 'First'), 'markdown')).toHaveText('In a circle');
  await chat.stopButton.click();
  await expect(headOf(named(chat.element, 'First'))).toHaveText('FirstCancelled');
});

test('a badge says where the author changes', async ({ chat }) => {
  const run = await chat.ask();
  ['planner', 'planner', 'code_reviewer', 'assistant'].forEach((name, index) => speak(run, `m${index}`, `Words ${index}`, { name }));
  await finishAndReload(chat, () => run.finish(), async () => {
    await expect(chat.messages.last()).toHaveText('PlannerWords 0Words 1Code reviewerWords 2Words 3');
    await expect(part(chat.element, 'role-badge')).toHaveCount(2);
  });
});
