// A session's steps, the newest first, in the report's markup.
import { make } from './dom.js';
/** @import { Send, Step } from './messages.js' */

const STEPS_SHOWN = 5000;
const OPEN_WHEN_NOT_OK = ['Messages', 'Failed requests'];
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

export class StepList {
  element = make('ol', { className: 'timeline' });
  /** @type {Step | undefined} */
  latest;
  /** @type {Step | undefined} */
  latestAction;
  notOk = 0;

  /** @param {Send} send */
  constructor(send) {
    this.send = send;
  }

  /** After a reconnect, the steps that it has come again. @param {Step[]} steps @returns {boolean} Whether any is new. */
  add(steps) {
    const fresh = steps.filter(({ number }) => number > (this.latest?.number ?? 0));
    for (const step of fresh) {
      // A job that stopped at a step is not counted again.
      if (!step.ok && !(step.is_job && this.latest?.ok === false)) this.notOk++;
      this.latest = step;
      if (!step.is_minor) this.latestAction = step;
      this.element.prepend(this.#item(step));
    }
    while (this.element.childElementCount > STEPS_SHOWN) this.element.lastElementChild?.remove();
    return fresh.length > 0;
  }

  get summary() {
    const count = this.latest?.number ?? 0;
    const older = count - this.element.childElementCount;
    return [count || '', this.notOk && `${this.notOk} not ok`, older && `${older} too old to show`]
      .filter(Boolean)
      .join(' · ');
  }

  /** @param {number} step @param {string} text */
  showExplanation(step, text) {
    this.element.querySelector(`#step-${step} pre`)?.replaceChildren(text);
  }

  /** @param {Step} step */
  #item(step) {
    const [tone, sign] = step.style;
    const explanation = make('pre', { hidden: true });
    const explain = make('button', { className: 'explain', ariaExpanded: 'false' }, 'Explain');
    explain.addEventListener('click', () => {
      explanation.hidden = !explanation.hidden;
      explain.ariaExpanded = String(!explanation.hidden);
      if (!explanation.textContent) this.send({ type: 'explain', step: step.number });
    });
    const badge = make('span', { className: `badge ${tone}` }, step.verdict.replace('_', ' '));
    const tag = step.tag && make('span', { className: 'badge person' }, step.tag);
    const words = make(
      'div',
      { className: 'words' },
      make('h3', {}, make('span', { className: 'number' }, String(step.number)), ` ${step.title}`),
      make('p', { className: 'verdict' }, badge, tag, ` ${step.reason}`),
      make('p', { className: 'when' }, `${clock.format(new Date(step.at))} · ${step.elapsed_ms} ms · `, explain),
      explanation,
      ...step.details.map(([heading, lines]) =>
        details(heading, lines, !step.ok && OPEN_WHEN_NOT_OK.includes(heading)),
      ),
    );
    return make(
      'li',
      { id: `step-${step.number}`, className: `${tone} ${step.is_minor ? 'minor' : 'action'}` },
      make('span', { className: 'dot', ariaHidden: 'true' }, sign),
      make('article', {}, words),
    );
  }
}

/** @param {string} heading @param {string[]} lines @param {boolean} open */
function details(heading, lines, open) {
  const classOf = (/** @type {string} */ line) =>
    (heading === 'Changes' && { '+': 'came', '-': 'went' }[line[0]]) || '';
  return make(
    'details',
    { open },
    make('summary', {}, `${heading} `, make('span', {}, String(lines.length))),
    make('ul', {}, ...lines.map((line) => make('li', { className: classOf(line) }, line))),
  );
}
