// Answers a question after a while, and ignores anything else.
onmessage = ({ data }) => data === 'question' && setTimeout(() => postMessage('Worker done'), 150);
