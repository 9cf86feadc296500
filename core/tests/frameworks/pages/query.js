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

/** `statuses` is what the server answers to each try. */
function Star({ label, statuses }) {
  const client = useQueryClient();
  const queryKey = [label];
  const { data: starred } = useQuery({ queryKey, queryFn: () => false, initialData: false, enabled: false });
  const { mutate } = useMutation({
    mutationFn: (answers) => api(`delay=50&status=${answers.shift()}`, 'POST'),
    retry: statuses.length - 1,
    retryDelay: 200,
    onMutate: () => client.setQueryData(queryKey, true),
    onError: () => client.setQueryData(queryKey, false),
  });
  return (
    <p>
      <button onClick={() => mutate([...statuses])}>{label}</button> {starred ? 'Starred' : 'Plain'}
    </p>
  );
}

const Writes = () => (
  <>
    <Star label="Accepted" statuses={[200]} />
    <Star label="Rolled back" statuses={[500]} />
    <Star label="Retried" statuses={[503, 200]} />
    <Star label="Retried in vain" statuses={[503, 503]} />
  </>
);

mount({ Reads, Writes });
