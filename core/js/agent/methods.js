// What the tables of the agent's methods share.
import { elementOf } from './refs.js';
import { hasSuspectHosts } from './roots.js';

/** @typedef {Record<string, (argument: any) => unknown>} Methods */

/** A method on an element answers null if the element is gone. @param {(element: any, argument: any) => unknown} method */
export function onElement(method) {
  return (/** @type {{ handle: number }} */ argument) => {
    const element = elementOf(argument.handle);
    return element && method(element, argument);
  };
}

/** The engine looks into the suspects and asks again. @param {(argument: any) => unknown} method */
export function withSuspects(method) {
  return (/** @type {unknown} */ argument) => [method(argument), hasSuspectHosts()];
}
