// The one socket to surehand, which comes back by itself after a break.
/** @import { Command, Update } from './messages.js' */

const RETRY_MS = 1000;
/** The server sends a heartbeat every 3 s. A tunnel that has broken may never close the socket. */
const SILENCE_LIMIT_MS = 10_000;

/** @param {(session: string, update: Update) => void} onUpdate @param {(isOpen: boolean) => void} onChange
 * @returns {(session: string, command: Command) => void} */
export function connect(onUpdate, onChange) {
  /** @type {WebSocket | undefined} */
  let socket;
  let silence = 0;

  function open() {
    const listening = new AbortController();
    const drop = () => {
      listening.abort();
      clearTimeout(silence);
      socket?.close();
      onChange(false);
      setTimeout(open, RETRY_MS);
    };
    const awaitMore = () => {
      clearTimeout(silence);
      silence = setTimeout(drop, SILENCE_LIMIT_MS);
    };
    const receive = (/** @type {MessageEvent<string>} */ { data }) => {
      awaitMore();
      const space = data.indexOf(' ');
      if (space > 0) onUpdate(data.slice(0, space), JSON.parse(data.slice(space + 1)));
    };
    socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
    socket.addEventListener('open', () => onChange(true), { signal: listening.signal });
    socket.addEventListener('message', receive, { signal: listening.signal });
    socket.addEventListener('close', drop, { signal: listening.signal });
    awaitMore();
  }

  open();
  return (session, command) => {
    if (socket?.readyState === WebSocket.OPEN) socket.send(`${session} ${JSON.stringify(command)}`);
  };
}
