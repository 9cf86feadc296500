// A WebSocket or an event stream: its state, and what goes over it during an action.
import { currentCause, isRunning } from './cause.js';
import { apply, now } from './natives.js';

const HEARTBEAT = /^.{0,24}\b(ping|heartbeat|keep.?alive)\b.{0,40}$/i;
const PERHAPS_HEARTBEAT = /^\W*\d?\W*$|^.{0,24}\bpong\b.{0,40}$/i;
const HANDLERS_EVENTS = new Set(['change', 'click', 'keydown', 'submit']);
const LONGEST_BINARY_TEXT = 1 << 16;
const { text: textOfBlob } = Blob.prototype;
const decoder = new TextDecoder();
const LONGEST_BINARY_HEARTBEAT = 16;
/** A message that looks like a heartbeat, or like a reply to old work, counts as a reply only within this time. */
export const PROMPT_MS = 300;
/** A message that comes later than this after the last question, and between actions, was not asked for. */
const ASKED_FOR_MS = 2000;
/** A page that has not tried to connect again for this long does without. */
const MISSED_FOR_MS = 60_000;
const SHAPES_KEPT = 100;
const TEXTS_KEPT = 2000;
const CHARACTERS_KEPT = 4 << 20;

/** @param {any} data */
function sizeOf(data) {
  return data?.byteLength ?? data?.size ?? 0;
}

/** What a message shares with its repeats. @param {unknown} data */
function shapeOf(data) {
  return typeof data === 'string' ? data.slice(0, 80).replace(/\d+/g, '#') : `${sizeOf(data)} bytes`;
}

/** @param {unknown} data @param {number} delay Since the last question. */
export function isHeartbeat(data, delay) {
  if (typeof data !== 'string') return sizeOf(data) <= LONGEST_BINARY_HEARTBEAT && delay > PROMPT_MS;
  return data.length < 80 && (HEARTBEAT.test(data) || (PERHAPS_HEARTBEAT.test(data) && delay > PROMPT_MS));
}

/** Some servers send their JSON as bytes. @param {unknown} data @param {(text: string) => void} take */
function readText(data, take) {
  const takeJson = (/** @type {string} */ text) => /^[[{]/.test(text) && take(text);
  if (typeof data === 'string') take(data);
  else if (sizeOf(data) > LONGEST_BINARY_TEXT) return;
  else if (data instanceof ArrayBuffer) takeJson(decoder.decode(data));
  else if (data instanceof Blob) apply(textOfBlob, data, []).then(takeJson, () => {});
}

function noTraffic() {
  const texts = /** @type {string[]} */ ([]);
  return {
    isAsked: false,
    isByHandler: false,
    answeredAt: 0,
    sent: 0,
    received: 0,
    answered: false,
    hasHeard: false,
    at: 0,
    texts,
    characters: 0,
    overflowed: false,
  };
}

export class Connection {
  /** @type {Event | undefined} */
  #lastHeartbeat;
  /** @type {Api.ChannelState} */
  #state = 'open';
  #openedAt = -Infinity;
  #endedAt = -Infinity;
  #askedAt = -Infinity;
  #hasSent = false;
  #hasAnswered = false;
  /** @type {Set<string>} The shapes of the messages that come unasked. */
  #routine = new Set();
  /** @type {Set<string>} The shapes of the replies to what old work sends. The action may get the like. */
  #oldReplies = new Set();
  #oldAskedAt = -Infinity;
  #heardAt = -Infinity;
  /** @type {Set<string>} The shapes of the heartbeats that the page sends between actions. */
  #heartbeats = new Set();
  #resetAt = now();
  #eventTypes = new Set(['open', 'message', 'error', 'close']);
  #traffic = noTraffic();
  #address;
  #kind;

  /** @param {WebSocket | EventSource} source */
  constructor(source) {
    this.#address = new URL(source.url);
    this.#kind = /** @type {Api.StreamKind} */ (this.#address.protocol.startsWith('ws') ? 'socket' : 'events');
    if (isRunning(currentCause())) this.#ask();
  }

  /** Whether the page is handling a heartbeat from the server just now. */
  get isHearingHeartbeat() {
    return window.event !== undefined && window.event === this.#lastHeartbeat;
  }

  #ask() {
    this.#traffic.isAsked = true;
    this.#traffic.at = this.#askedAt = now();
  }

  /** @param {unknown} data @returns {boolean} Whether it may be the action's own message. */
  send(data) {
    this.#hasSent = true;
    if (!isRunning(currentCause())) {
      if (!isHeartbeat(data, Infinity)) this.#oldAskedAt = now();
      else if (this.#heartbeats.size < SHAPES_KEPT) this.#heartbeats.add(shapeOf(data));
      return false;
    }
    if (this.isHearingHeartbeat && isHeartbeat(data, Infinity)) return false;
    // A protocol's timer for acks or pings may be started by the action's work. Nothing answers what it sends.
    if (this.#heartbeats.has(shapeOf(data)) && now() - this.#resetAt > PROMPT_MS && !window.event) return false;
    this.#traffic.isByHandler ||= HANDLERS_EVENTS.has(window.event?.type ?? '');
    // What came before was no answer to this.
    if (this.#traffic.sent++ === 0) this.#traffic.answered = this.#traffic.hasHeard = false;
    this.#ask();
    return true;
  }

  /** @returns {boolean} Whether anything can come. */
  expectPush() {
    if (this.#state === 'open') this.#ask();
    return this.#state === 'open';
  }

  close() {
    if (this.#state === 'open') this.#state = 'closed';
  }

  /** @param {unknown} type */
  isNewEventType(type) {
    return typeof type === 'string' && !this.#eventTypes.has(type) && Boolean(this.#eventTypes.add(type));
  }

  /** @param {Event} event */
  hear(event) {
    if (event instanceof MessageEvent && isHeartbeat(event.data, now() - this.#askedAt)) this.#lastHeartbeat = event;
    if (event instanceof MessageEvent) this.#receive(event.data);
    else if (event.type === 'open') this.#openedAt = now();
    else if (event.type === 'close') {
      this.#endedAt = now();
      if (this.#state === 'open') this.#state = 'dropped';
    }
  }

  /** @param {unknown} data */
  #receive(data) {
    const [traffic, shape, delay] = [this.#traffic, shapeOf(data), now() - this.#askedAt];
    const mayAnswerOldWork = this.#oldAskedAt > this.#heardAt || now() - this.#oldAskedAt < PROMPT_MS;
    this.#heardAt = now();
    if (!traffic.isAsked) {
      const shapes = mayAnswerOldWork ? this.#oldReplies : this.#routine;
      if (delay > ASKED_FOR_MS && shapes.size < SHAPES_KEPT) shapes.add(shape);
      else this.#hasAnswered ||= this.#hasSent;
      return;
    }
    traffic.received++;
    if (this.#routine.has(shape) || isHeartbeat(data, delay)) return;
    // Only the first: a poll that each reply starts anew passes for the action's work from then on.
    const isPlainlyOwn = !traffic.hasHeard && !mayAnswerOldWork && delay <= PROMPT_MS;
    traffic.hasHeard = true;
    if (this.#oldReplies.has(shape) && !isPlainlyOwn) return;
    this.#hasAnswered ||= this.#hasSent;
    if (!traffic.answered) traffic.answeredAt = now();
    [traffic.answered, traffic.at] = [true, now()];
    readText(data, (text) => {
      traffic.characters += text.length;
      if (traffic.characters > CHARACTERS_KEPT || traffic.texts.length === TEXTS_KEPT) traffic.overflowed = true;
      else traffic.texts.push(text.toWellFormed());
    });
  }

  reset() {
    this.#resetAt = now();
    this.#traffic = noTraffic();
  }

  /** Whether the page sent on it, lost it, and has not reconnected. @param {Connection[]} all */
  #isMissed(all) {
    const others = all.filter((other) => other.#kind === 'socket' && other.#address.host === this.#address.host);
    const isReplaced = others.some((other) => other.#openedAt > this.#endedAt);
    const isWanted = others.some((other) => now() - other.#endedAt < MISSED_FOR_MS);
    return this.#state === 'dropped' && this.#hasSent && isWanted && !isReplaced;
  }

  /** Its traffic for the report, or null if it has no bearing on the action. @param {Connection[]} all */
  take(all) {
    const { isAsked, sent, received, answered, at, texts, overflowed } = this.#traffic;
    const isMissed = this.#isMissed(all);
    if (!isAsked && !isMissed) return null;
    [this.#traffic.texts, this.#traffic.characters] = [[], 0];
    const { protocol, host, pathname } = this.#address;
    return {
      kind: this.#kind,
      url: `${protocol}//${host}${pathname}`,
      state: this.#state === 'dropped' && !isMissed ? 'closed' : this.#state,
      sent,
      received,
      answered,
      is_in_use: this.#hasAnswered || this.#traffic.isByHandler,
      since_answer: answered ? now() - this.#traffic.answeredAt : null,
      quiet: Math.round(now() - at),
      texts,
      overflowed,
    };
  }
}
