// The engine, as JSON in and JSON out.

import { loadAddon } from './addon';

export interface Job {
  start(): Promise<string>;
  cancel(): void;
}

export interface Listener {
  want(kind: string): void;
  take(): string;
  news(since: number): Job;
}

export interface NativeComputer {
  tools(): Job;
  answer(fields: string): Job;
}

export interface Engine {
  session(config: string): Engine;
  launch(): Job;
  request(name: string, fields: string): Job;
  tools(format: string): string;
  call(name: string, fields: string): Job;
  computer(tool: string): NativeComputer;
  listen(): Listener;
  takeApprovals(): void;
  isAsking(id: number): boolean;
  answerApproval(id: number, isApproved: boolean, lasts: boolean): void;
  close(): Job;
  /** Blocks, as nothing else can once the process is exiting. */
  closeAtExit(): void;
  panic(): Job;
}

interface Native {
  Engine: { new (config: string): Engine; browser(config: string): Engine };
  compact(verify: string): string;
  runCommand(itself: string[], words: string[]): number;
}

export const native = loadAddon() as Native;

/** The outcome to throw, if that is what the engine has thrown. */
export function refusalIn(thrown: unknown): string | undefined {
  const { code, message } = thrown as NodeJS.ErrnoException;
  return code === 'Cancelled' ? message : undefined;
}
