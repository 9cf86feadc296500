// The page scripts' part of the engine's lexicon, which the engine passes in as it starts the script.

const { classes, atWork, signIn, signOut } = surehandLexicon;

/** The words of a class that give a message its tone. */
export const TONE_CLASSES = new Set([...classes.error, ...classes.success, ...classes.danger, ...classes.warning]);
/** Those that make an element a message. The others, such as `check` and `negative`, are also on icons and numbers. */
export const MESSAGE_CLASSES = new Set([...classes.message, ...classes.error, 'danger', 'success', 'warning']);
export const LABEL_CLASSES = new Set(classes.label);
/** A whole text that asks the user to wait: a known word, or any English one in -ing before an ellipsis. */
export const BUSY_TEXT = new RegExp(String.raw`^\W*(?:\p{L}+ing(?: \S+){0,3} ?(?:…|\.\.\.)|${atWork})\W*$`, 'iu');
export const SIGN_IN = new RegExp(signIn, 'i');
export const SIGN_OUT = new RegExp(signOut, 'i');
