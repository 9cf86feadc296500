// The fields that a person has typed in after taking over. What they hold is not for the agent.
import { isTextField, valueOf } from '../a11y/states.js';
import { focusedElement } from '../dom/tree.js';
import { keepSecret } from './secrets.js';

/** @type {Set<Element>} */
const typedFields = new Set();

/** Called before each key. */
export function noteTyping() {
  const field = focusedElement();
  if (field && isTextField(field)) typedFields.add(field);
}

export function typedValues() {
  return [...typedFields].map((field) => (valueOf(field) ?? '').toWellFormed());
}

export function hideTypedFields() {
  typedFields.forEach(keepSecret);
  typedFields.clear();
}
