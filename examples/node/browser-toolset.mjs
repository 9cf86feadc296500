// An agent on Anthropic's browser toolset, which works by coordinates and by refs.
//
// node browser-toolset.mjs MODEL "Find the opening hours on example.com"

import Anthropic from '@anthropic-ai/sdk';
import { Session } from 'surehand';

const [model, task] = process.argv.slice(2);
const client = new Anthropic();
/** @type {Anthropic.MessageParam[]} */
const messages = [{ role: 'user', content: task }];

const session = await Session.launch();
const browser = session.computer('anthropic_browser');
const tools = await browser.tools();
for (let turn = 0; turn < 30; turn++) {
  const { content } = await client.messages.create({ model, max_tokens: 2048, messages, tools });
  for (const block of content) if (block.type === 'text') console.log(block.text);
  const { replies } = await browser.answer(content);
  if (replies.length === 0) break;
  messages.push({ role: 'assistant', content }, { role: 'user', content: replies });
}
await session.close();
