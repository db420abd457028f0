// A2UI 1.0 messages for a surface with the id "s".
import { existsSync, readFileSync, readdirSync } from 'node:fs';

export const at = (path) => ({ '@path': path });
export const call = (name, args) => ({ '@call': name, args });
export const text = (id, value) => ({ id, component: 'Text', text: value });
export const column = (...children) => ({ id: 'root', component: 'Column', children });

const message = (kind, body) => ({ version: '1.0', [kind]: { surfaceId: 's', ...body } });
export const create = (components, dataModel = {}, more = {}) => message('createSurface', { components, dataModel, ...more });
export const update = (...components) => message('updateComponents', { components });
export const write = (path, value) => message('updateDataModel', { path, value });
export const remove = () => message('deleteSurface');

export const show = (run, content, messageId = 'm') =>
  run.emit('ACTIVITY_SNAPSHOT', { messageId, activityType: 'a2ui-surface', content: Array.isArray(content) ? { a2ui_operations: content } : content });

export const FORM = [
  column('name', 'echo', 'book'),
  { id: 'name', component: 'TextField', label: 'Name', value: at('/name') },
  text('echo', at('/note')),
  { id: 'book', component: 'Button', child: 'label', action: { event: { name: 'book', context: { who: at('/name') } } } },
  text('label', 'Book'),
];

/** The official examples of one version, or none where they are not present. */
export function examples(version) {
  const folder = new URL(`../../../../shared/corpus/a2ui/${version}/examples/`, import.meta.url);
  const read = (name) => JSON.parse(readFileSync(new URL(name, folder), 'utf8'));
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.expected.json')) : [];
  return names.map((name) => ({ ...read(name.replace('.expected', '')), texts: Object.values(read(name).surfaces).flatMap((surface) => surface.texts) }));
}
