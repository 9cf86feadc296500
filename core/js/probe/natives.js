// The probe shares a world with the page, which may replace any built-in. These are taken before it can.

export const apply = Reflect.apply;
export const now = performance.now.bind(performance);

const { addEventListener, dispatchEvent } = EventTarget.prototype;
const construct = Reflect.construct;
const NativeProxy = Proxy;

/** @param {EventTarget} target @param {string} type @param {(event: any) => void} listener */
export function listen(target, type, listener) {
  apply(addEventListener, target, [type, listener, true]);
}

/** @param {EventTarget} target @param {Event} event @returns {boolean} False if a listener cancelled it. */
export function dispatch(target, event) {
  return apply(dispatchEvent, target, [event]);
}

/**
 * Puts `around` in the place of a method, which keeps its name and length. `proceed` calls the original with `args`.
 * @param {any} owner @param {string} name @param {(proceed: () => any, args: any[], self: any) => any} around
 */
export function wrap(owner, name, around) {
  if (typeof owner?.[name] !== 'function') return;
  owner[name] = proxy(owner[name], {
    apply: (method, self, args) => around(() => apply(method, self, args), args, self),
  });
}

/** @param {object} owner @param {string} name @param {(self: any, value: unknown) => void} after */
export function afterSet(owner, name, after) {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor) return;
  wrap(descriptor, 'set', (proceed, args, self) => {
    proceed();
    after(self, args[0]);
  });
  Object.defineProperty(owner, name, descriptor);
}

/** @param {object} owner @param {string} name @param {(self: any, value: any) => void} after */
export function afterGet(owner, name, after) {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor) return;
  wrap(descriptor, 'get', (proceed, _, self) => {
    const value = proceed();
    after(self, value);
    return value;
  });
  Object.defineProperty(owner, name, descriptor);
}

/** Sees each new instance of a global class before the page can listen to it.
 * @param {string} name @param {(made: any) => void} after */
export function afterNew(name, after) {
  aroundNew(name, (proceed) => {
    const made = proceed();
    after(made);
    return made;
  });
}

/** @param {string} name @param {(args: any[]) => void} before It may change the arguments, or throw. */
export function beforeNew(name, before) {
  aroundNew(name, (proceed, args) => {
    before(args);
    return proceed();
  });
}

/** @param {string} name @param {(proceed: () => any, args: any[]) => any} around */
function aroundNew(name, around) {
  const global = /** @type {Record<string, any>} */ (globalThis);
  if (!global[name]) return;
  global[name] = global[name].prototype.constructor = proxy(global[name], {
    construct: (type, args, subtype) => around(() => construct(type, args, subtype), args),
  });
}

/** A trap that the handler inherited from the page's `Object.prototype` would be handed the original.
 * @param {any} original @param {ProxyHandler<any>} traps */
function proxy(original, traps) {
  return new NativeProxy(original, /** @type {ProxyHandler<any>} */ ({ __proto__: null, ...traps }));
}
