import type { ComponentType, HTMLAttributes, ReactNode, Ref } from 'react';
import type { EVENTS } from '../../generated/settings.js';
import type { Store } from '../../src/core.js';
import type { LoquatChat, LoquatMarkdown, LoquatPiece, LoquatProvider } from '../../src/loquat.js';
import type { Details, Events } from '../elements.js';
import type { CardProps, CatalogOf, FenceProps, MarkdownSetting, PlainProperties, ReferenceProps, Tool, ToolProps, Validator } from '../views.js';

/** The props of an A2UI component: its resolved properties, and the two things that it can do. */
export type ControlProps<Props = object, Value = any> = Props & {
  /** Writes to the path that `value` is bound to. */
  onChange(value: Value): void;
  /** Takes the component's `action`. A string is the label that the conversation shows for it. */
  onPress(label?: unknown): void;
};

export interface ReactTool<Args = any> extends Tool<Args> {
  /** Draws each call. */
  render?: ComponentType<ToolProps<Args>>;
}

export type Reference = { id: string; pattern: RegExp } & (
  | { render: ComponentType<ReferenceProps>; props?: undefined }
  | { render: ComponentType<any>; props(match: ReferenceProps['match']): object }
);

/** The element's properties, with components in place of its renderers. */
export interface Settings extends PlainProperties {
  /** Draws the activities and frames of each type. */
  cards?: Record<string, ComponentType<CardProps> | { render: ComponentType<CardProps>; validate?: Validator }>;
  /** Draws the fenced blocks of each language. */
  fences?: Record<string, ComponentType<FenceProps>>;
  /** How each tool looks, and for a frontend tool what it does. */
  tools?: Record<string, ReactTool>;
  /** Draws what matches a pattern in prose. */
  references?: Reference[];
  /** Your own A2UI components and functions. */
  catalog?: CatalogOf<{ render?: ComponentType<any> }>;
}

/** `onChipAdd` for `loquat-chip-add`, and so on. */
export type Listeners = {
  [Type in keyof Details as `on${(typeof EVENTS)[Type]}`]?: (detail: Details[Type], event: Events[Type]) => void;
};

type ElementProps<Element, Own> = Own &
  Listeners &
  Omit<HTMLAttributes<Element>, keyof Own | keyof Listeners> & { theme?: 'light' | 'dark' | 'auto'; ref?: Ref<Element> };

export type ChatProps = ElementProps<LoquatChat, Settings>;
export type PieceProps = ElementProps<LoquatPiece, Settings & { /** In place of the provider's. */ store?: Store }>;
export type MarkdownProps = ElementProps<LoquatMarkdown, Pick<Settings, MarkdownSetting> & { text: string }>;
export type ChatProviderProps = Settings & Listeners & { children?: ReactNode; ref?: Ref<LoquatProvider> };
