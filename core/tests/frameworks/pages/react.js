// React's own ways of putting work off, and of redrawing what has not changed.
import { Component, Suspense, lazy, startTransition, use, useActionState, useEffect, useState } from 'react';
import { POLL_MS, api, phrase } from './shared/common.js';
import { mount, useCounter } from './shared/react.js';

/** Costs enough that a list of them makes the scheduler yield. */
function Slow({ children }) {
  for (const end = performance.now() + 1; performance.now() < end;);
  return <li>{children}</li>;
}

function Transition() {
  const [kind, setKind] = useState('All');
  const [, redraw] = useCounter();
  return (
    <>
      <button onClick={() => startTransition(() => setKind('Open'))}>Filter</button>
      <button onClick={() => startTransition(redraw)}>Dead</button>
      <ul>
        {Array.from({ length: 12 }, (_, n) => (
          <Slow key={n}>{`${kind} order ${n}`}</Slow>
        ))}
      </ul>
    </>
  );
}

function Countdown() {
  const [left, setLeft] = useState(900);
  const [, redraw] = useCounter();
  useEffect(() => {
    const timer = setTimeout(() => setLeft(left - 1), 70);
    return () => clearTimeout(timer);
  });
  return (
    <>
      <p>Offer ends in {left}</p>
      <button onClick={redraw}>Dead</button>
    </>
  );
}

function Clock() {
  const [, redraw] = useCounter();
  return (
    <>
      <p>Now {Math.round(performance.now())}</p>
      <button onClick={redraw}>Dead</button>
    </>
  );
}

function Counter() {
  const [count, add] = useCounter();
  return (
    <>
      <p>In the cart: {count}</p>
      <button onClick={add}>Add</button>
    </>
  );
}

/** Renders in transitions that yield, so the button's redraw and the feed's next item share a task. */
function Feed() {
  const [newest, advance] = useCounter();
  const [, redraw] = useCounter();
  useEffect(() => {
    const timer = setInterval(() => startTransition(advance), 120);
    return () => clearInterval(timer);
  }, [advance]);
  return (
    <>
      <button onClick={() => startTransition(redraw)}>Dead</button>
      <ul>
        {Array.from({ length: 12 }, (_, n) => (
          <Slow key={newest + n}>{phrase(newest + n)}</Slow>
        ))}
      </ul>
    </>
  );
}

/** Begins to repeat the work just before an input is handled. */
function useCoincidence(work) {
  useEffect(() => {
    const lookout = setInterval(() => {
      for (const end = performance.now() + 100; !navigator.scheduling.isInputPending();)
        if (performance.now() > end) return;
      clearInterval(lookout);
      setInterval(work, POLL_MS);
      work();
    }, 2);
  }, [work]);
}

/** Its box is never long at rest, however late the input comes. A place that has been is taken for no clock. */
const News = ({ children }) => (
  <div data-drawn-at={performance.now()}>
    <p>{children}</p>
  </div>
);

/** React draws the waiting update with the button's redraw, in the input's task. */
function WaitingState() {
  const [newest, advance] = useCounter();
  const [, redraw] = useCounter();
  useCoincidence(advance);
  return (
    <>
      <News>{phrase(newest + 40)}</News>
      <button onPointerDown={redraw}>Dead</button>
    </>
  );
}

/** Its news has changed once, and has then stood still for longer than a clock would. */
function AfterPause() {
  const [newest, advance] = useCounter();
  const [isDue, setDue] = useState(false);
  useEffect(() => {
    api('first').then(() => {
      advance();
      setTimeout(setDue, 1500, true);
    });
  }, [advance]);
  return (
    <>
      <p>{phrase(newest + 40)}</p>
      <div>{isDue && <Lookout work={advance} />}</div>
    </>
  );
}

function Lookout({ work }) {
  const [, redraw] = useCounter();
  useCoincidence(work);
  return <button onPointerDown={redraw}>Dead</button>;
}

/** The placeholder is drawn along with old work, and the result by old work alone. */
function SharedDrawing() {
  const [rounds, advance] = useCounter();
  const [askedAt, setAskedAt] = useState(null);
  useCoincidence(advance);
  // The lookout may miss the input, and the rounds must go on all the same.
  useEffect(() => void setInterval(advance, POLL_MS), [advance]);
  return (
    <>
      <button onPointerDown={() => setAskedAt(rounds)}>Report</button>
      <div>{askedAt !== null && (rounds < askedAt + 3 ? <p>Loading…</p> : <h2>Yearly report</h2>)}</div>
    </>
  );
}

/** What comes to light was last touched along with old work. */
function Uncovering() {
  const [, advance] = useCounter();
  const [step, setStep] = useState(0);
  useCoincidence(advance);
  const close = () => {
    setStep(1);
    setTimeout(setStep, 300, 2);
  };
  return (
    <>
      {step < 2 && <button onPointerDown={close}>Close</button>}
      <section hidden={step < 2}>
        <button data-state={step ? 'closed' : 'open'}>Edit</button>
      </section>
    </>
  );
}

const store = { newest: 40, tell: () => {} };
function advanceStore() {
  store.newest++;
  setTimeout(store.tell);
}

/** The redraw reads a store that has yet to tell of its new data. */
function WaitingStore() {
  const [, redraw] = useCounter();
  useEffect(() => void (store.tell = redraw), [redraw]);
  useCoincidence(advanceStore);
  return (
    <>
      <News>{phrase(store.newest)}</News>
      <button onPointerDown={redraw}>Dead</button>
    </>
  );
}

class Boundary extends Component {
  state = { broken: false };
  static getDerivedStateFromError = () => ({ broken: true });
  render() {
    return this.state.broken ? <p>Have a look at our other products</p> : this.props.children;
  }
}

const Total = ({ order }) => <p>Total: {order.total.toFixed(2)}</p>;

function Caught() {
  const [order, setOrder] = useState(null);
  return (
    <Boundary>
      <button onClick={() => setOrder({ total: 4.5 })}>Sound</button>
      <button onClick={() => setOrder({})}>Broken</button>
      {order && <Total order={order} />}
    </Boundary>
  );
}

const Report = lazy(async () => {
  const { title } = await import('/chunk.js?delay=150');
  return { default: () => <h2>{title}</h2> };
});
const Profile = ({ loaded }) => use(loaded) && <h2>Ada's profile</h2>;

function Suspended() {
  const [view, setView] = useState(null);
  const profile = () => <Profile loaded={api('delay=150')} />;
  return (
    <>
      <button onClick={() => setView(<Report />)}>Report</button>
      <button onClick={() => setView(profile())}>Profile</button>
      <button onClick={() => startTransition(() => setView(<Report />))}>Report in a transition</button>
      <Suspense fallback={<p>Loading…</p>}>{view}</Suspense>
    </>
  );
}

function FormAction() {
  const rename = async (_, form) => {
    await api('delay=100', 'POST');
    return form.get('name') === 'root' ? <p role="alert">Error: that name is taken</p> : <p>Renamed</p>;
  };
  const [answer, action, isPending] = useActionState(rename, null);
  return (
    <form action={action}>
      <button name="name" value="ada" disabled={isPending}>
        Be Ada
      </button>
      <button name="name" value="root" disabled={isPending}>
        Be root
      </button>
      {answer}
    </form>
  );
}

function Controlled() {
  const [values, setValues] = useState({ name: '', code: '', news: false });
  const [results, setResults] = useState('');
  const set = (change) => setValues({ ...values, ...change });
  useEffect(() => {
    if (!values.name) return;
    const timer = setTimeout(() => api().then(() => setResults(`Results for ${values.name}`)), 300);
    return () => clearTimeout(timer);
  }, [values.name]);
  return (
    <>
      <input aria-label="Name" value={values.name} onChange={({ target }) => set({ name: target.value })} />
      <input
        aria-label="Code"
        value={values.code}
        onChange={({ target }) => set({ code: target.value.replace(/\D/g, '') })}
      />
      <input aria-label="Frozen" value="" onChange={() => {}} />
      <input aria-label="News" type="checkbox" checked={values.news} onChange={() => set({ news: !values.news })} />
      <input aria-label="Locked" type="checkbox" checked={false} onChange={() => {}} />
      <p>{results}</p>
    </>
  );
}

mount({
  Transition,
  Countdown,
  Clock,
  Counter,
  Feed,
  WaitingState,
  AfterPause,
  WaitingStore,
  SharedDrawing,
  Uncovering,
  Caught,
  Suspended,
  FormAction,
  Controlled,
});
