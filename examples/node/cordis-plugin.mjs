// A Cordis plugin that gives DeepSeek Harness a browser. Its config is a session's options, such as `readOnly`.

import { Session } from 'surehand';

export const name = 'surehand';
export const inject = ['tools'];

const PREFIX = 'browser_';
/** The model gets no script, and no picture, which this plugin has no way to pass on. */
const WITHHELD = ['eval', 'screenshot'];

/** @param {any} context @param {Parameters<typeof Session.launch>[0]} [options] */
export function apply(context, options) {
  // The browser starts with the first call, and ends with the plugin.
  const session = new Session({ approvals: 'ask', ...options });
  context.effect(() => () => session.close());

  for (const tool of session.tools('anthropic').filter((one) => !WITHHELD.includes(one.name))) {
    const definition = {
      name: PREFIX + tool.name,
      description: tool.description,
      parameters: tool.input_schema,
      output: {
        schema: { type: 'string' },
        render: (/** @type {object} */ _, /** @type {string} */ text) => [{ type: 'text', text }],
      },
      /** @param {object} input @param {{ signal?: AbortSignal }} call */
      async execute(input, { signal }) {
        const { ok, text } = await session.call(tool.name, input, { signal });
        if (!ok) throw new Error(text);
        return text;
      },
    };
    context.effect(() => context.tools.register(definition));
  }
}
