// What a host's components are given, and the settings that hold them, for any framework.
import type { Message, Store } from '../src/core.js';
import type { Catalog, Fence, ReferenceMatch, ToolLook } from '../src/loquat.js';
import type { Properties } from './elements.js';

export type FenceProps = Fence;

export interface CardProps<Data = any> {
  type: string;
  data: Data;
  messageId: string;
  message: Message;
  store: Store;
}

export type ToolProps<Args = any> = { name: string; toolCallId: string; result?: any; error?: string; store: Store } & (
  | { status: 'streaming' | 'cancelled'; args: Partial<Args> }
  | { status: 'running' | 'done' | 'failed'; args: Args }
);

export interface ReferenceProps {
  token: string;
  match: ReferenceMatch;
}

/** A tool as the page knows it. With a `handler` it runs in the browser. */
export interface Tool<Args = any> extends Pick<ToolLook, 'label' | 'verb' | 'icon' | 'tone'> {
  /** What it does, for the model. */
  description?: string;
  /** A JSON Schema for its arguments. */
  parameters?: object;
  /** What it returns or promises is the call's result. */
  handler?(args: Args, call: { signal: AbortSignal; toolCallId: string; threadId: string }): unknown;
}

/** Refuses a card's data by returning false or a reason, or by throwing. A Standard Schema does as well. */
export type Validator = ((data: any) => unknown) | { '~standard': unknown };

export type CatalogOf<Entry> = Omit<Catalog, 'components'> & {
  components?: Record<string, Omit<NonNullable<Catalog['components']>[string], 'render'> & Entry>;
};

export interface Fact {
  description: string;
  value: unknown;
}

/** The settings in which a framework has components where the element has renderers. */
export type Registry = 'cards' | 'fences' | 'tools' | 'references' | 'catalog';
export type PlainProperties = Omit<Properties, Registry>;
export type MarkdownSetting = ('streaming' | 'allowUrls' | 'strings' | 'fences' | 'references' | 'taskReferences') & keyof Properties;
