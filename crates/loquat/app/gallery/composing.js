// The composer, and what is around a conversation.
import { FINISH, appearance, call, say } from './script.js';

/** @import { Scene } from './script.js' */

const ANSWERED = [say('In **late spring**, a few weeks before the cherries.'), FINISH];
const THREADS = [{ id: 'a', title: 'Pruning after the harvest' }, { id: 'b', title: 'Jam with little sugar', running: true }, { id: 'c', title: 'Frost in February' }];
const withThreads = {
  capabilities: { threads: true, history: true },
  listThreads: async () => THREADS,
  loadHistory: async (/** @type {string} */ id) => [{ id, role: 'user', content: THREADS.find((thread) => thread.id === id)?.title }],
  renameThread: async () => {},
  deleteThread: async () => {},
};

const MODELS = {
  catalog: [{ id: 'large', label: 'Large', isDefault: true, thinkingLevels: ['low', 'medium', 'high'], defaultThinkingLevel: 'medium' }, { id: 'small', label: 'Small' }],
  modes: [{ id: 'ask', label: 'Ask first', description: 'Each change needs approval' }, { id: 'plan', label: 'Plan', description: 'Changes nothing' }],
  mode: 'ask',
};
const DIARY = Array.from({ length: 2000 }, (_, at) => ({
  id: `day${at}`,
  role: at % 2 ? 'assistant' : 'user',
  content: at % 2 ? `Day ${(at + 1) / 2}: ${at % 14 === 1 ? 'frost overnight' : 'mild and dry'}.` : 'How is the orchard?',
}));

/** @type {(file: File, terms: { onProgress(fraction: number): void }) => Promise<object>} */
async function uploadAttachment({ name }, { onProgress }) {
  if (name === 'video.mov') throw new Error('The file is too large.');
  if (name === 'map.pdf') await new Promise(() => void onProgress(0.6));
  return { assetId: name };
}

/** @type {(text: string) => Scene['act']} */
const typing = (text) => async (_, element) => {
  const input = Object.assign(await appearance(element, 'textarea'), { value: text });
  input.dispatchEvent(new InputEvent('input', { bubbles: true }));
};

/** @type {Record<string, Scene[]>} */
export const composing = {
  Composer: [
    { title: 'Empty', tag: 'composer', height: 120, shows: '[part=send][aria-disabled=true]' },
    {
      title: 'A draft, with context chips', tag: 'composer', height: 190, shows: '[part~=context-chip]',
      set: { chips: [{ label: 'Care plan', detail: 'Updated in May' }, { label: 'Garden map', removable: false }] }, act: typing('Two questions:\nwhen to prune, and how much?'),
    },
    {
      title: 'Files: ready, uploading and failed', tag: 'composer', height: 210, shows: '[part~=attachment]', transport: { capabilities: { attachments: true }, uploadAttachment },
      act: (owner) => ['notes.txt', 'map.pdf', 'video.mov'].forEach((name) => owner.store.attach(new File(['…'], name)).catch(() => {})),
    },
    {
      title: 'Commands', tag: 'chat', height: 280, shows: '[part~=menu-item]',
      act: (owner, element) => appearance(element, '[role=listbox]').then(() => typing('/')?.(owner, element)),
      set: { commands: [{ name: 'new', description: 'Start a new chat' }, { name: 'shorter', description: 'Say that in fewer words' }] },
    },
    { title: 'The model and mode', tag: 'composer', height: 160, shows: '[part~=mode-chip]', set: { models: MODELS } },
    { title: 'During a run, with a queue', tag: 'composer', height: 170, shows: '[part=queue] li', events: [], act: (owner) => owner.send('And how long do they keep?') },
  ],
  'Long histories': [
    { title: 'The minimap, and the search button', tag: 'chat', height: 440, shows: '[part~=minimap]', act: (owner) => owner.hydrate(DIARY) },
  ],
  Layouts: [
    { title: 'Threads', tag: 'rail', height: 220, shows: '[part~=thread]', transport: withThreads },
    { title: 'A popup, closed', tag: 'chat', height: 110, shows: '[part~=launcher]', set: { layout: 'popup' } },
    { title: 'A popup, open', tag: 'chat', height: 460, shows: '[part~=panel] .markdown', set: { layout: 'popup', open: true, heading: 'Garden help' }, events: ANSWERED },
    { title: 'A sidebar', tag: 'chat', height: 380, shows: '[part~=panel] .markdown', set: { layout: 'sidebar', open: true, heading: 'Garden help' }, events: ANSWERED },
    { title: 'The inspector', tag: 'inspector', height: 400, shows: 'button', events: [call('search', { query: 'loquat' }, '["Tanaka"]'), ...ANSWERED] },
  ],
};
