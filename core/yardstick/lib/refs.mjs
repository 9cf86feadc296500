// Finds elements in the snapshot of any tool.

const SUREHAND_ELEMENT = /([\w-]+)(?: "((?:[^"\\]|\\.)*)")? \[(e\d+)\]/g;
const PEER_REF = /(?:ref|uid)=(\w+)/;
const PEER_ROLE_AND_NAME = /^\s*(?:- '?|uid=\w+ )([\w-]+)(?: "((?:[^"\\]|\\.)*)")?/;

/**
 * Every element that has a ref. surehand writes several on a line, and the other tools one.
 * @param {string} snapshot
 * @returns {{ line: string, role: string, name?: string, ref: string }[]}
 */
export function elements(snapshot) {
  return snapshot.split('\n').flatMap((line) => {
    const own = [...line.matchAll(SUREHAND_ELEMENT)];
    if (own.length) return own.map(([, role, name, ref]) => ({ line, role, name, ref }));
    const [ref, head] = [line.match(PEER_REF), line.match(PEER_ROLE_AND_NAME)];
    return ref && head ? [{ line, role: head[1].toLowerCase(), name: head[2]?.trim(), ref: ref[1] }] : [];
  });
}

/**
 * The `nth` element with this role and whole name. With no role, a line that holds the name will do too.
 * @param {string} snapshot
 * @param {{ role?: string, name: string, nth?: number }} wanted
 * @returns {{ ref: string } | undefined}
 */
export function findRef(snapshot, { role, name, nth = 0 }) {
  const all = elements(snapshot);
  const hasRole = (element) => (role ? element.role === role : element.role !== 'statictext');
  const named = all.filter((element) => element.name?.toLowerCase() === name.toLowerCase() && hasRole(element));
  const found = (named.length || role ? named : all.filter((element) => element.line.includes(name)))[nth];
  return found && { ref: found.ref };
}
