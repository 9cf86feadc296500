/**
 * Hands for AI agents in a real browser, and proof that each action worked.
 *
 * ```ts
 * const session = await Session.launch();
 * await session.goto('http://localhost:8000/admin/');
 * const { verify } = await session.click('Log in', { expectText: 'Site administration' });
 * ```
 *
 * @module
 */

/// <reference types="node" preserve="true" />

export { Browser } from './browser';
export type { AnswerOptions, Computer, ComputerTool, Turn } from './computer';
export { SurehandError } from './failure';
export * from './generated/errors';
export type * from './generated/types';
export type { Outcome } from './outcome';
export { Session } from './session';
