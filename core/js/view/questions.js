// The cards on which a person approves or denies an action.
import { make, part, renderList } from './dom.js';
import { drawPicture } from './picture.js';
/** @import { Picture, Question, Send } from './messages.js' */
/** @import { Session } from './session.js' */

/** The second click of a double one must not approve the card that has taken the first one's place. */
const ARMING_MS = 500;

/** @param {Session} session @param {Picture | null} picture Of the tab that is shown. */
export function renderQuestions(session, picture) {
  renderList(
    part('#questions'),
    session.isLive ? session.state.questions : [],
    ({ id }) => `${session.id} ${id}`,
    (question) => card(question, session.send),
    (element, { tab, outline }) => {
      const frame = element.querySelector('.picture');
      if (frame instanceof HTMLElement)
        drawPicture(frame, (tab ?? session.tab?.id) === session.tab?.id ? picture : null, outline);
    },
  );
}

/** @param {Question} question @param {Send} send */
function card({ id, action, risk, url, destination, fields = [], can_last }, send) {
  /** @param {string} label @param {'deny' | 'once' | 'always'} answer @param {string} className */
  const button = (label, answer, className) => {
    const element = make('button', { className, disabled: answer !== 'deny' }, label);
    element.addEventListener('click', () => send({ type: 'answer', question: id, answer }));
    setTimeout(() => (element.disabled = false), ARMING_MS);
    return element;
  };
  const always = button('Allow from now on', 'always', '');
  always.title = 'This control, on this site';
  const words = make(
    'div',
    { className: 'words' },
    make('span', { className: 'badge' }, 'Approval needed'),
    make('h2', {}, `The agent wants to ${action}`),
    facts('', [
      ['Risk', `${risk.kind}, as ${risk.reason}`],
      ['Page', url],
      ['Goes to', destination],
    ]),
    fields.length > 0 &&
      facts(
        'sent',
        fields.map(({ name, value }) => [name, value]),
      ),
    make(
      'div',
      { className: 'buttons' },
      button('Deny', 'deny', 'bad'),
      button('Approve', 'once', 'strong good'),
      can_last && always,
    ),
  );
  const image = make('img', { alt: 'The page that the action is for' });
  const frame = make('div', { className: 'picture' }, image, make('div', { className: 'outline' }));
  return make('div', { className: 'question callout doubt', role: 'group', ariaLabel: 'Approval' }, words, frame);
}

/** @param {string} className @param {[string, string | undefined][]} rows */
function facts(className, rows) {
  const known = rows.filter(([, value]) => value !== undefined);
  return make('dl', { className }, ...known.flatMap(([name, value]) => [make('dt', {}, name), make('dd', {}, value)]));
}
