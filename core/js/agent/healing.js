// Finds the element that a ref stands for, after the page may have redrawn or reused its node.
import { candidate, introduction } from './candidates.js';
import { isRendered } from './geometry.js';
import { unpack } from './packing.js';
import { Issuer, elementOf, entryOf, isIntact } from './refs.js';
import { mention } from './render.js';
import { walk } from './walk.js';

/** @typedef {import('./identity.js').Identity} Identity */

/**
 * The same node if it still has the identity, or else the only other that has. Failing that, how many have it, and
 * what the node has become.
 * @param {{ identity: Identity | string | null, handle: number | null }} ref With no handle if it is from an earlier load.
 */
export function findAgain(ref) {
  const entry = ref.handle === null ? undefined : entryOf(ref.handle);
  const identity = entry?.identity ?? (typeof ref.identity === 'string' ? unpack(ref.identity) : ref.identity);
  if (!identity) return { twins: 0 };
  const node = entry ? elementOf(entry.handle) : null;
  const intact = entry && isIntact(entry.handle, false) ? node : null;
  if (intact && isRendered(intact)) return { intact: mention(intact) };

  const lines = walk(true);
  const issuer = new Issuer(lines);
  const kin = issuer.census.kinCalled(identity.role, identity.name);
  const eligible = kin.members.filter((one) => !identity.marks.length || kin.standsAlone(one, identity));
  const exact = eligible.filter((one) => kin.fits(one, identity));
  const fits = exact.length ? exact : eligible.filter((one) => kin.nearlyFits(one, identity));
  if (entry && node && fits.some((one) => one.node === node)) {
    entry.identity = kin.identityOf(node);
    return { intact: mention(node) };
  }
  // With nothing but a name to go by, a hidden node is still itself, and another address is another thing.
  const isVague = !identity.marks.length;
  const isElsewhere =
    entry && (pageOf(entry.address) !== pageOf(location) || (isVague && entry.address.search !== location.search));
  const mayHeal = fits.length === 1 && !isElsewhere && !(intact && isVague);
  if (mayHeal && kin.cannotBeTwin(fits[0], identity)) {
    return { healed: candidate(fits[0], issuer), identities: issuer.issued };
  }
  if (intact) return { intact: mention(intact) };
  const { control, identities } = node && isRendered(node) ? introduction(node, lines) : {};
  return { twins: isElsewhere ? 0 : fits.length, successor: control, identities };
}

/** Which page of a single-page app an address is. @param {URL | Location} address */
function pageOf({ pathname, hash }) {
  return pathname + (/^#[/!]/.test(hash) ? hash : '');
}
