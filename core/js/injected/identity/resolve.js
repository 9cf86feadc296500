// Finds the element that a ref stands for, after the page may have redrawn or reused its node.
import { isRendered } from '../dom/visibility.js';
import { nameAndMention } from '../snapshot/render.js';
import { walk } from '../snapshot/walk.js';
import { candidate, introduce } from './candidates.js';
import { HandleIssuer, elementOf, entryOf, isIntact } from './handles.js';
import { unpack } from './identity.js';

/**
 * The same node if it still has the identity, or else the only other that has. Failing that, how many have it, and
 * what the node has become.
 * @param {unknown} given The identity, as this script sent it. @param {number | null} handle Null after a reload.
 */
export function resolve(given, handle) {
  const entry = handle === null ? undefined : entryOf(handle);
  const identity =
    entry?.identity ?? (typeof given === 'string' ? unpack(given) : /** @type {Identity | null} */ (given));
  if (!identity) return { twins: 0 };
  const node = entry ? elementOf(entry.handle) : null;
  const intact = entry && isIntact(entry.handle, false) ? node : null;
  if (intact && isRendered(intact)) return { intact: nameAndMention(intact) };

  const lines = walk(true);
  const issuer = new HandleIssuer(lines);
  const group = issuer.duplicates.groupNamed(identity.role, identity.name);
  const eligible = group.members.filter((one) => !identity.marks.length || group.standsAlone(one, identity));
  const exact = eligible.filter((one) => group.fits(one, identity));
  const fits = exact.length ? exact : eligible.filter((one) => group.nearlyFits(one, identity));
  if (entry && node && fits.some((one) => one.node === node)) {
    entry.identity = group.identityOf(node);
    return { intact: nameAndMention(node) };
  }
  // With only a name to go by, a hidden node is not replaced by another, and nothing is healed across URLs.
  const isVague = !identity.marks.length;
  const isElsewhere =
    entry && (pageOf(entry.address) !== pageOf(location) || (isVague && entry.address.search !== location.search));
  const mayHeal = fits.length === 1 && !isElsewhere && !(intact && isVague);
  if (mayHeal && group.cannotBeTwin(fits[0], identity)) {
    return { healed: candidate(fits[0], issuer), identities: issuer.issued };
  }
  if (intact) return { intact: nameAndMention(intact) };
  const { control, identities } = node && isRendered(node) ? introduce(node, lines) : {};
  return { twins: isElsewhere ? 0 : fits.length, successor: control, identities };
}

/** The route of a URL in a single-page app. @param {URL | Location} address */
function pageOf({ pathname, hash }) {
  return pathname + (/^#[/!]/.test(hash) ? hash : '');
}
