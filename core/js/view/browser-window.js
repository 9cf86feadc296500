// The chosen session's tabs, its address and its live picture.
import { find, make, part, renderList, setText } from './dom.js';
import { passOnKeys, passOnPointer } from './input.js';
import { drawPicture } from './picture.js';
/** @import { Input, Picture, Tab } from './messages.js' */
/** @import { Session } from './session.js' */

export class BrowserWindow {
  /** @type {Session | undefined} */
  #session;
  /** What pictures are asked for. It is empty while none are. */
  #subject = '';
  /** Counts the subjects, so that a late picture of an earlier one is dropped. */
  #series = 0;
  /** @type {Picture | null | undefined} `null` if the tab is not drawn. */
  picture;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    const send = (/** @type {Input} */ input) => {
      const tab = this.#session?.tab;
      if (tab && this.#session?.hasControl) this.#session.send({ type: 'input', tab: tab.id, input });
    };
    passOnPointer(() => (this.#session?.hasControl ? this.picture?.size : undefined), send);
    passOnKeys(send, () => part('#hand-back').focus());
    part('#keyboard').addEventListener('click', () => part('#keys').focus());
    part('#back').addEventListener('click', () => send({ kind: 'back' }));
    part('#address-bar').addEventListener('submit', (event) => {
      event.preventDefault();
      send({ kind: 'goto', url: find('#address', HTMLInputElement).value });
      part('#keys').focus({ preventScroll: true });
    });
    part('#dialog').addEventListener('submit', (event) => {
      event.preventDefault();
      const field = find('#dialog input', HTMLInputElement);
      send({ kind: 'dialog', answer: event.submitter?.getAttribute('value') ?? 'accept', text: field.value || null });
      field.value = '';
    });
  }

  /** @param {number} series @param {Picture | null} picture */
  receive(series, picture) {
    if (series !== this.#series) return;
    this.picture = picture;
    this.#askForPicture();
  }

  #askForPicture() {
    const tab = this.#session?.tab;
    if (tab && this.#subject) this.#session?.send({ type: 'picture', tab: tab.id, series: this.#series });
  }

  /** @param {Session} session */
  render(session) {
    const { tab, hasControl, state } = session;
    this.#follow(session, tab);
    this.#renderTabs(session, tab);
    const address = find('#address', HTMLInputElement);
    if (document.activeElement !== address || !hasControl) address.value = tab?.url ?? '';
    address.readOnly = !hasControl;
    part('#back').hidden = part('#keys').hidden = !hasControl;

    const step = session.steps.latestAction;
    const outline = state.questions[0]?.outline ?? (step?.tab === tab?.id && !hasControl ? step?.outline : null);
    drawPicture(part('#picture'), this.picture ?? null, outline);
    part('#no-picture').hidden = Boolean(this.picture || tab?.dialog);
    setText(part('#no-picture'), this.#whyNoPicture(session));
    renderDialog(tab, hasControl);
  }

  /** @param {Session} session @param {Tab | undefined} tab */
  #follow(session, tab) {
    // An approval never shows a picture from before its question, which may be of another page.
    const parts = [session.id, tab?.id, session.state.questions[0]?.id];
    const subject = tab && session.isLive && !document.hidden ? parts.join() : '';
    if (session === this.#session && subject === this.#subject) return;
    // A session that has ended keeps its last picture.
    if (session !== this.#session || session.isLive) this.picture = undefined;
    [this.#session, this.#subject] = [session, subject];
    this.#series++;
    this.#askForPicture();
  }

  /** @param {Session} session @param {Tab | undefined} shown */
  #renderTabs(session, shown) {
    const choose = (/** @type {Tab} */ { id }) => {
      session.chosenTab = id;
      this.onChange();
    };
    renderList(
      part('#tabs'),
      session.state.tabs,
      ({ id }) => `${session.id} ${id}`,
      (tab) => make('button', { onclick: () => choose(tab) }),
      (button, tab) => {
        setText(button, `${tab.id} · ${tab.title || tab.url}`);
        button.ariaCurrent = String(tab.id === shown?.id);
      },
    );
  }

  /** @param {Session} session */
  #whyNoPicture({ state, isLive, tab }) {
    if (!isLive) return state.has_ended ? 'The session has ended.' : 'The connection is lost.';
    if (!tab) return 'No page is open.';
    return this.picture === null ? 'This tab is not being drawn just now.' : 'Waiting for a picture…';
  }
}

/** A native dialog is in no picture. @param {Tab | undefined} tab @param {boolean} hasControl */
function renderDialog(tab, hasControl) {
  part('#dialog').hidden = !tab?.dialog;
  setText(part('#dialog p'), `The page asks: ${tab?.dialog?.message || 'Leave this page?'}`);
  part('#dialog input').hidden = !hasControl || tab?.dialog?.kind !== 'prompt';
  part('#dialog .buttons').hidden = !hasControl;
}
