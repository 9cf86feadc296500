// The connection to surehand. Any local program could listen at its port, so each side proves that it has the code.

const PROTOCOL = 1;
const encoder = new TextEncoder();

/** @param {string} key @param {string} text */
async function proof(key, text) {
  const signer = await crypto.subtle.importKey('raw', encoder.encode(key), { name: 'HMAC', hash: 'SHA-256' }, false, [
    'sign',
  ]);
  return btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.sign('HMAC', signer, encoder.encode(text)))));
}

/** Its messages, none of which is lost while the last is being dealt with. @param {WebSocket} socket */
function messagesOf(socket) {
  /** @type {UnderlyingDefaultSource<string>} */
  const source = {
    start(queue) {
      socket.addEventListener('message', ({ data }) => queue.enqueue(data));
      socket.addEventListener('close', () => queue.close());
    },
  };
  const reader = new ReadableStream(source).getReader();
  return async () => JSON.parse((await reader.read()).value ?? 'null');
}

/** Null if nothing listens. @param {{ port: string, key: string }} code @param {boolean} isStopped */
export async function dial({ port, key }, isStopped) {
  // The browser makes a socket that keeps failing wait for seconds. It does not hold that against a request.
  const probe = fetch(`http://127.0.0.1:${port}/`, {
    method: 'HEAD',
    mode: 'no-cors',
    signal: AbortSignal.timeout(2000),
  });
  if (!(await probe.catch(() => null))) return null;
  const socket = new WebSocket(`ws://127.0.0.1:${port}/`);
  const next = messagesOf(socket);
  const limit = setTimeout(() => socket.close(), 10_000);
  const [theirs, challenge] = [(await next())?.challenge, crypto.randomUUID()];
  if (!theirs) return null;
  socket.send(
    JSON.stringify({
      protocol: PROTOCOL,
      isStopped,
      challenge,
      proof: await proof(key, `extension ${theirs} ${challenge}`),
    }),
  );
  const isTrusted = (await next())?.proof === (await proof(key, `surehand ${theirs} ${challenge}`));
  clearTimeout(limit);
  return { socket, next, isTrusted };
}
