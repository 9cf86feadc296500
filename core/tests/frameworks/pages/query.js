// TanStack Query, which tells React of every result from a timer that it shares with the poll.
import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from './shared/common.js';
import { mount } from './shared/react.js';

function Reads() {
  const [wanted, setWanted] = useState(false);
  const read = (answer) => () => api('delay=100').then(() => answer);
  const stock = useQuery({
    queryKey: ['stock'],
    queryFn: read('In stock'),
    initialData: 'In stock',
    staleTime: Infinity,
  });
  const details = useQuery({ queryKey: ['details'], queryFn: read('Made of oak'), enabled: wanted });
  return (
    <>
      <button onClick={() => setWanted(true)}>Details</button>
      <button onClick={() => stock.refetch()}>Refresh</button>
      <p>{stock.data}</p>
      <p>{details.data}</p>
    </>
  );
}

/** `answer` tells the server how to answer. */
function Star({ label, answer, retry = 0 }) {
  const client = useQueryClient();
  const queryKey = [label];
  const { data: starred } = useQuery({ queryKey, queryFn: () => false, initialData: false, enabled: false });
  const { mutate } = useMutation({
    mutationFn: () => api(`delay=50&${answer}`, 'POST'),
    retry,
    retryDelay: 200,
    onMutate: () => client.setQueryData(queryKey, true),
    onError: () => client.setQueryData(queryKey, false),
  });
  return (
    <p>
      <button onClick={() => mutate()}>{label}</button> {starred ? 'Starred' : 'Plain'}
    </p>
  );
}

const Writes = () => (
  <>
    <Star label="Accepted" answer="status=200" />
    <Star label="Rolled back" answer="status=500" />
    <Star label="Retried" answer="flaky" retry={1} />
    <Star label="Retried in vain" answer="status=503" retry={1} />
  </>
);

mount({ Reads, Writes });
