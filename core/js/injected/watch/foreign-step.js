// What a document knows of one step of foreign input, besides what the watch on any action knows.
import { controlName } from '../a11y/controls.js';
import { valueOf } from '../a11y/states.js';
import { codeEditorAround } from '../a11y/widgets.js';
import { isSecret } from '../dom/secret-fields.js';
import { isOneOfBoxes, purposeOf } from '../input/actionability.js';
/** @import { Demonstration } from './demonstration.js' */

/** @type {Partial<Record<Api.StepKind, Api.Input>>} */
const INPUTS = { click: 'press', press: 'keys', fill: 'keys' };

export class ForeignStep {
  /** Whether the client has gone on: it has moved the pointer, or sent its next input. */
  isDisturbed = false;
  /** @type {string | null} What has been put into the field. Null once that can no longer be told. */
  #entered = '';
  #wasTyped = false;
  /** @type {Demonstration | null} Only in the document that the input went to. */
  demonstration = null;

  /** Both are null in a document that the input did not go to.
   * @param {Api.StepKind | null} kind @param {Element | null} element */
  constructor(kind, element) {
    this.kind = kind;
    this.element = element;
  }

  get input() {
    return (this.kind && INPUTS[this.kind]) ?? 'none';
  }

  /** @param {string | null} inserted Null for any other edit. One that comes first only clears the way. */
  noteEdit(inserted) {
    if (!this.#wasTyped) [this.#entered, this.#wasTyped] = ['', true];
    if (inserted !== null && this.#entered !== null) this.#entered += inserted;
    else if (this.#entered) this.#entered = null;
    this.demonstration?.type(this.#entered);
  }

  /** For a value that was set whole, before the page has heard of it. Some clients also announce what they have typed. */
  noteValue() {
    if (!this.#wasTyped) this.#entered = this.element && valueOf(this.element);
  }

  /** @returns {Api.FieldEntry | null} */
  entry() {
    const field = this.element;
    if (!field || this.kind === 'click' || this.kind === 'press') return null;
    // These fields only catch the keys.
    const isReadable = field.isConnected && !codeEditorAround(field) && !field.closest('.xterm');
    const held = isReadable ? valueOf(field) : null;
    return {
      entered: (this.#entered ?? '').toWellFormed(),
      // A page may empty a file field as soon as it has taken the files.
      held: this.kind === 'upload' && !held ? null : held,
      isSecret: isSecret(field),
      name: controlName(field),
      purpose: purposeOf(field),
      isOneOfBoxes: field instanceof HTMLInputElement && isOneOfBoxes(field),
    };
  }
}
