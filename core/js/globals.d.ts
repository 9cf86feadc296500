// What the engine gives the page scripts, and the one global that it calls. Its own types are in the namespace `Api`.
declare const sealTerms: import('./probe/seal.js').Terms;
declare const surehandLexicon: Record<'atWork' | 'signIn' | 'signOut', string> & {
  classes: Record<'message' | 'error' | 'success' | 'danger' | 'warning' | 'label', string[]>;
};
/* oxlint-disable no-var -- Only a `var` is a property of `globalThis`. */
declare var surehandNote: ((json: string) => void) | undefined;
declare var surehand: { joinStep(id: number, isNavigation: boolean): void; [method: string]: unknown };

// The types that most folders share.
type Line = import('./injected/snapshot/lines.js').Line;
type Piece = import('./injected/snapshot/lines.js').Piece;
type StyleInfo = import('./injected/dom/style-cache.js').StyleInfo;
type Identity = import('./injected/identity/identity.js').Identity;
type Change = import('./injected/watch/attribution.js').Change;
