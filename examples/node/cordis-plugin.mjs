// A Cordis plugin that gives DeepSeek Harness a browser. Its config is a session's options, such as `readOnly`.

import { Session } from 'surehand';

export const name = 'surehand';
export const inject = ['tools'];

const PREFIX = 'browser_';

/** @param {any} context @param {Parameters<typeof Session.launch>[0]} [options] */
export function apply(context, options) {
  // The browser starts with the first call, and ends with the plugin.
  const session = new Session(options);
  context.effect(() => () => session.close());

  // This plugin has no way to pass a picture on.
  for (const tool of session.tools('anthropic').filter((one) => one.name !== 'screenshot')) {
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
