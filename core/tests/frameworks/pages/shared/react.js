// Mounts a React scene under a ticker and a poll, each of which renders the whole tree again.
import { QueryClient, QueryClientProvider, useQuery } from '@tanstack/react-query';
import { useEffect, useReducer } from 'react';
import { createRoot } from 'react-dom/client';
import { POLL_MS, TICK_MS, api, phrase, scene } from './common.js';

export const useCounter = () => useReducer((count) => count + 1, 0);

function useTicks(ms) {
  const [ticks, tick] = useCounter();
  useEffect(() => {
    const timer = setInterval(tick, ms);
    return () => clearInterval(timer);
  }, [ms, tick]);
  return ticks;
}

let polls = 0;

function App({ Scene }) {
  const ticks = useTicks(TICK_MS);
  const queryFn = () => api('poll').then(() => phrase(++polls));
  const { data = phrase(0) } = useQuery({ queryKey: ['poll'], queryFn, refetchInterval: POLL_MS });
  return (
    <>
      <p>Up for {ticks} ticks</p>
      <p>{data}</p>
      <Scene />
    </>
  );
}

export function mount(scenes) {
  createRoot(document.querySelector('main')).render(
    <QueryClientProvider client={new QueryClient()}>
      <App Scene={scenes[scene]} />
    </QueryClientProvider>,
  );
}
