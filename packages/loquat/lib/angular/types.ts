import type { TemplateRef, Type } from '@angular/core';
import type { CatalogOf, PlainProperties, ReferenceProps, Tool, Validator } from '../views.js';

/** A component, which gets those of the props that it has inputs for, or a template, which gets all as its context. */
export type View = Type<unknown> | TemplateRef<any>;

export interface AngularTool<Args = any> extends Tool<Args> {
  /** Draws each call. */
  component?: View;
}

export interface Reference {
  id: string;
  pattern: RegExp;
  component: View;
  /** By default `token` and `match`. */
  inputs?(match: ReferenceProps['match']): object;
}

/** The element's properties, with components in place of its renderers. Functions within these run in an injection context. */
export interface LoquatSettings extends PlainProperties {
  /** Draws the activities and frames of each type. */
  cards?: Record<string, View | { component: View; validate?: Validator }>;
  /** Draws the fenced blocks of each language. */
  fences?: Record<string, View>;
  /** How each tool looks, and for a frontend tool what it does. */
  tools?: Record<string, AngularTool>;
  /** Draws what matches a pattern in prose. */
  references?: Reference[];
  /** Your own A2UI components and functions. */
  catalog?: CatalogOf<{ component?: View }>;
}
