// Talking to the server: one request at a time, tried again until it gets through.

const RETRY_MS = 2000;
const TIMEOUT_MS = 15000;

// Signing in again replaces the token, so it is read afresh each time.
const token = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

async function post(body) {
  let response;
  try {
    response = await fetch(location.pathname, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": token() },
      body: JSON.stringify(body),
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return { received: await response.json() };
  } catch {
    return { trouble: { text: "There is no connection to Evenhand." } };
  }
  if (response.type === "opaqueredirect") return { trouble: { text: "You are signed out.", signIn: true } };
  if (response.status === 403) {
    return { trouble: { text: "You are signed out, or may no longer label here.", signIn: true } };
  }
  const { error } = await response.json().catch(() => ({}));
  return { trouble: { text: error ?? `The server answered with error ${response.status}.` } };
}

// Returns a function that asks for an exchange. `compose` gives its body and `receive` takes its outcome.
export function connect(compose, receive) {
  let busy = false;
  let again = false;
  let timer;
  async function sync() {
    again = busy;
    if (busy) return;
    busy = true;
    clearTimeout(timer);
    const sent = compose();
    const outcome = await post(sent);
    busy = false;
    const wanted = again;
    receive(sent, outcome);
    if (outcome.trouble) timer = setTimeout(sync, RETRY_MS);
    else if (wanted) sync();
    else if (outcome.received.waiting) timer = setTimeout(sync, RETRY_MS / 4);
  }
  addEventListener("online", sync);
  return sync;
}
