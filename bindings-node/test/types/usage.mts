// What a user's compiler accepts, and what it must refuse.

import { NotFoundError, Session, type Verdict } from 'surehand';

await using session = await Session.launch({ strict: false, signal: AbortSignal.timeout(1000) });

const { data, verify } = await session.snapshot({ within: { role: 'form', within: 'e2' }, maxChars: undefined });
export const read: [string, Verdict, string[]] = [data.text, verify.verdict, verify.changes];

session.on('response', async ({ request }) => request.status);
export const codeOf = (error: unknown): 'not_found' | false => error instanceof NotFoundError && error.code;

// @ts-expect-error: only actions take an expectation.
await session.snapshot({ expectText: 'Saved' });
// @ts-expect-error: the text is required.
await session.fill('Name');
// @ts-expect-error: there is no such event.
session.on('click', () => {});
