// The agent's methods that read a page as content and data.

/** @type {import('./methods.js').Methods} */
export const contentMethods = {};
