// A whole agent, on Anthropic's API.
//
// node agent-loop.mjs MODEL "Find the opening hours on example.com"

import Anthropic from '@anthropic-ai/sdk';
import { Session } from 'surehand';

const [model, task] = process.argv.slice(2);
const client = new Anthropic();
/** @type {Anthropic.MessageParam[]} */
const messages = [{ role: 'user', content: task }];

const session = await Session.launch();
const tools = session.tools('anthropic');
for (let turn = 0; turn < 30; turn++) {
  const { content } = await client.messages.create({ model, max_tokens: 2048, messages, tools });
  /** @type {Anthropic.ToolResultBlockParam[]} */
  const results = [];
  for (const block of content) {
    if (block.type === 'text') console.log(block.text);
    if (block.type !== 'tool_use') continue;
    const { ok, text, image } = await session.call(block.name, block.input);
    /** @type {any[]} */
    const told = [{ type: 'text', text }];
    const source = image && { type: 'base64', media_type: image.mimeType, data: image.bytes.toString('base64') };
    if (source) told.push({ type: 'image', source });
    results.push({ type: 'tool_result', tool_use_id: block.id, content: told, is_error: !ok });
  }
  if (results.length === 0) break;
  messages.push({ role: 'assistant', content }, { role: 'user', content: results });
}
await session.close();
