// What the page and a session say to each other. src/view/messages.rs has the same types.

/**
 * @typedef {{ bounds: [number, number, number, number], view: string }} Outline
 * @typedef {{ jpeg: string, size: [number, number], view: string }} Picture
 * @typedef {{ id: string, url: string, title: string, dialog: { kind: string, message: string } | null }} Tab
 *
 * @typedef {object} Question
 * @property {number} id
 * @property {string} action
 * @property {{ kind: string, reason: string }} risk
 * @property {string} [url]
 * @property {string} [destination]
 * @property {{ name: string, value: string }[]} [fields]
 * @property {boolean} can_last
 * @property {string | null} tab
 * @property {Outline | null} outline
 *
 * @typedef {object} State
 * @property {string} name
 * @property {boolean} has_ended
 * @property {'agent' | 'paused' | 'person' | 'stopped'} control
 * @property {Tab[]} tabs
 * @property {string | null} active_tab
 * @property {Question[]} questions
 * @property {string | null} help
 * @property {string | null} recording
 *
 * @typedef {object} Step
 * @property {number} number
 * @property {string} at
 * @property {string} title
 * @property {string} verdict
 * @property {boolean} ok
 * @property {[string, string]} style
 * @property {string} reason
 * @property {string | null} tag
 * @property {boolean} needs_person
 * @property {boolean} is_minor
 * @property {boolean} is_job
 * @property {number} elapsed_ms
 * @property {string | null} tab
 * @property {Outline | null} outline
 * @property {[string, string[]][]} details
 *
 * @typedef {{ type: 'state' } & State
 *   | { type: 'steps', steps: Step[] }
 *   | { type: 'picture', series: number, picture: Picture | null }
 *   | { type: 'explanation', step: number, text: string }
 *   | { type: 'notice', text: string, is_error: boolean }
 *   | { type: 'refused' }
 *   | { type: 'lost' }} Update
 *
 * @typedef {{ action: 'move' }
 *   | { action: 'down', button: string, count: number }
 *   | { action: 'up', count: number }
 *   | { action: 'wheel', right: number, down: number }} MouseAction
 *
 * @typedef {{ kind: 'mouse', at: { x: number, y: number }, modifiers: string[] } & MouseAction
 *   | { kind: 'key', key: string, modifiers: string[] }
 *   | { kind: 'text', text: string }
 *   | { kind: 'dialog', answer: string, text: string | null }
 *   | { kind: 'goto', url: string }
 *   | { kind: 'back' }} Input
 *
 * @typedef {{ type: 'picture', tab: string, series: number }
 *   | { type: 'explain', step: number }
 *   | { type: 'answer', question: number, answer: 'deny' | 'once' | 'always' }
 *   | { type: 'pause' | 'resume' | 'stop' | 'take_over' | 'hand_back' | 'decline' | 'save_recording' }
 *   | { type: 'record', tab: string, name: string }
 *   | { type: 'input', tab: string, input: Input }} Command
 *
 * @typedef {(command: Command) => void} Send
 */

export {};
