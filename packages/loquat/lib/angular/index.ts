// Loquat for Angular: standalone components, a store of signals, and the host's components inside the conversation.
import '../index.js';

export * from './components.js';
export { LoquatElement } from './element.js';
export { LOQUAT_CONFIRM, LOQUAT_TRANSPORT, provideLoquat } from './providers.js';
export { LoquatStore, type SharedState, injectSharedState, registerAgentContext, registerFrontendTool } from './store.js';
export { LoquatCard, LoquatTool } from './templates.js';
export type { AngularTool, LoquatSettings, Reference, View } from './types.js';
export type { Details, Events } from '../elements.js';
export type { CardProps, FenceProps, ReferenceProps, ToolProps } from '../views.js';
export type { Message, Snapshot, Store, Transport } from '../../src/core.js';
