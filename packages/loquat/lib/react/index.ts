'use client';
// Loquat for React: components, hooks, and the host's components inside the conversation.
import '../index.js';
import { piece } from './components.js';
import type { ReactNode } from 'react';
import type { PieceProps } from './types.js';

export { Chat, ChatProvider, Markdown } from './components.js';
export { useAgentContext, useChat, useFrontendTool, useSharedState, useSnapshot } from './hooks.js';
export type { ChatProps, ChatProviderProps, ControlProps, MarkdownProps, PieceProps, ReactTool, Reference, Settings } from './types.js';
export type { CardProps, FenceProps, ReferenceProps, ToolProps } from '../views.js';
export type { Message, Snapshot, Store, Transport } from '../../src/core.js';

type Piece = (props: PieceProps) => ReactNode;

/** The conversation. */
export const Transcript: Piece = piece('loquat-transcript');
/** The composer with its queue. */
export const Composer: Piece = piece('loquat-composer');
/** The suggested followups. */
export const Followups: Piece = piece('loquat-followups');
/** The steps of the latest reply. */
export const Thinking: Piece = piece('loquat-thinking');
/** The cards of the latest reply. */
export const Cards: Piece = piece('loquat-cards');
/** The threads. */
export const Rail: Piece = piece('loquat-rail');
/** A change that waits for a decision. */
export const Proposal: Piece = piece('loquat-proposal');
/** Several of them, with "Accept all". */
export const Proposals: Piece = piece('loquat-proposals');
/** The A2UI messages in `operations`. */
export const Surface: Piece = piece('loquat-surface');
/** The events, state and faults of the conversation, for a developer. */
export const Inspector: Piece = piece('loquat-inspector');
