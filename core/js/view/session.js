// What the page knows of one session.
import { StepList } from './steps.js';
/** @import { Send, State } from './messages.js' */

/** A session with no step for this long is idle. */
export const IDLE_AFTER_MS = 5000;

export class Session {
  /** @type {string | null} A tab that the person has chosen. Otherwise the view follows the agent. */
  chosenTab = null;
  /** Whether its state has come over the present connection. */
  isConnected = true;
  /** @type {number | undefined} When the latest step came. */
  steppedAt;
  /** @type {number | undefined} The latest step as the person last took over or declined. */
  stepHelpedAt;

  /** @param {string} id @param {State} state @param {Send} send */
  constructor(id, state, send) {
    this.id = id;
    this.state = state;
    this.send = send;
    this.steps = new StepList(send);
  }

  /** @param {State} state */
  update(state) {
    const isNew = (/** @type {{ id: string }} */ tab) => this.state.tabs.every(({ id }) => id !== tab.id);
    // A login often goes on in a popup.
    if (state.control === 'person') this.chosenTab = state.tabs.findLast(isNew)?.id ?? this.tab?.id ?? null;
    else if (state.active_tab !== this.state.active_tab || this.state.control === 'person') this.chosenTab = null;
    if (state.control === 'person') this.stepHelpedAt = this.steps.latest?.number;
    this.state = state;
    this.isConnected = true;
  }

  get isLive() {
    return this.isConnected && !this.state.has_ended;
  }

  get hasControl() {
    return this.isLive && this.state.control === 'person';
  }

  get tab() {
    const { tabs, questions, active_tab } = this.state;
    const wanted = [questions[0]?.tab, this.chosenTab, active_tab];
    return wanted.map((id) => tabs.find((tab) => tab.id === id)).find(Boolean);
  }

  /** Why the agent needs the person to take over. */
  get help() {
    if (!this.isLive || this.state.control !== 'agent') return null;
    const { latest } = this.steps;
    const isStuck = latest?.needs_person && latest.number !== this.stepHelpedAt;
    return this.state.help ?? (isStuck ? `The agent cannot go on, as ${latest.reason}.` : null);
  }

  get needsPerson() {
    return this.isLive && (this.state.questions.length > 0 || this.help !== null);
  }

  /** @returns {[string, string]} Its words, and the class for its colour. */
  get status() {
    const { has_ended, control, questions } = this.state;
    if (has_ended) return ['Ended', 'read'];
    if (!this.isConnected) return ['Disconnected', 'bad'];
    if (questions.length) return ['Waiting for approval', 'doubt'];
    if (control === 'person') return ['You have control', 'person'];
    if (control !== 'agent') return control === 'paused' ? ['Paused', 'doubt'] : ['Stopped', 'bad'];
    if (this.help) return ['Waiting for you', 'doubt'];
    return Date.now() - (this.steppedAt ?? 0) < IDLE_AFTER_MS ? ['Working', 'good'] : ['Idle', 'read'];
  }
}
