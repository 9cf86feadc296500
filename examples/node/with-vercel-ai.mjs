// The tools in an agent of the Vercel AI SDK.
//
// node with-vercel-ai.mjs MODEL "Find the opening hours on example.com"

import { openai } from '@ai-sdk/openai';
import { generateText, jsonSchema, stepCountIs, tool } from 'ai';
import { Session } from 'surehand';

const [model, prompt] = process.argv.slice(2);
const session = await Session.launch();

/** @param {{ name: string, description: string, parameters: object }} definition */
const asTool = ({ name, description, parameters }) =>
  tool({
    description,
    inputSchema: jsonSchema(parameters),
    strict: false,
    execute: (input, { abortSignal }) => session.call(name, input, { signal: abortSignal }),
    toModelOutput({ output: { ok, text, image } }) {
      if (!image) return { type: ok ? 'text' : 'error-text', value: text };
      const picture = { data: image.bytes.toString('base64'), mediaType: image.mimeType };
      return {
        type: 'content',
        value: [
          { type: 'text', text },
          { type: 'image-data', ...picture },
        ],
      };
    },
  });

const { text } = await generateText({
  model: openai(model),
  prompt,
  tools: Object.fromEntries(session.tools('openai_responses').map((it) => [it.name, asTool(it)])),
  stopWhen: stepCountIs(30),
  // Actions on a page must keep their order.
  providerOptions: { openai: { parallelToolCalls: false } },
});
console.log(text);
await session.close();
