// Gradio: Svelte. A POST puts each event in a queue and is answered at once; results come over an event stream.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const APP = `
import time
import gradio as gr

def keep(*words):
    with open('saved.txt', 'a') as file:
        print(*words, file=file)

def submit(sample, label):
    if not label:
        raise gr.Error('Choose a label first')
    keep(sample, 'labelled', label)
    return f'{sample} is filed under {label}'

def flag(sample, on):
    keep(sample, 'flagged', on)

def train(sample, progress=gr.Progress()):
    for _ in progress.tqdm(range(4), desc='Training'):
        time.sleep(0.5)
    keep(sample, 'trained')
    gr.Info('Training is complete')
    return 'Accuracy: 0.93'

with gr.Blocks(title='Label desk') as demo:
    gr.Markdown('# Label desk')
    sample = gr.Textbox(label='Sample')
    label = gr.Radio(['Cat', 'Dog', 'Bird'], label='Label')
    review = gr.Checkbox(label='Flag for review')
    with gr.Row():
        save, learn = gr.Button('Submit', variant='primary'), gr.Button('Train')
    result = gr.Textbox(label='Result')
    save.click(submit, [sample, label], result)
    review.input(flag, [sample, review])
    learn.click(train, sample, result)

# The default theme's fonts would come from the web.
demo.launch(theme=gr.themes.Default(font=['sans-serif'], font_mono=['monospace']), ssr_mode=False)
`;
const saved = (data) => (existsSync(join(data, 'saved.txt')) ? readFileSync(join(data, 'saved.txt'), 'utf8') : '');
const kept =
  (what) =>
  (token, { data }) =>
    saved(data).includes(`${token} ${what}`);

async function open({ step, ask, origin, token }) {
  await step({ op: 'goto', url: origin, timeout_ms: 40_000 });
  for (const visible of ['textbox "Sample"', 'button "Train"']) {
    await ask({ op: 'wait_for', visible, timeout_ms: 40_000 });
  }
  await step({ op: 'fill', target: 'textbox "Sample"', text: token });
}
async function submit(it, label) {
  await open(it);
  if (label) await it.step({ op: 'check', target: `radio "${label}"` });
  return { op: 'click', target: 'button "Submit"' };
}

export default {
  faults: ['http-500', 'reset'],
  install: ({ pip, installed }) => pip(installed, 'gradio==6.34.0'),
  start({ serve, installed, data, port }) {
    writeFileSync(join(data, 'desk.py'), APP);
    const address = { GRADIO_SERVER_NAME: '127.0.0.1', GRADIO_SERVER_PORT: port };
    const env = { ...address, HOME: data, GRADIO_ANALYTICS_ENABLED: 'False', HF_HUB_OFFLINE: '1' };
    return serve(port, join(installed, 'venv/bin/python'), ['desk.py'], { cwd: data, env });
  },
  writes: [
    { name: 'label', prepare: (it) => submit(it, 'Dog'), landing_ms: 1000, landed: kept('labelled Dog') },
    {
      name: 'flag',
      prepare: async (it) => (await open(it), { op: 'check', target: 'checkbox "Flag for review"' }),
      landing_ms: 1000,
      landed: kept('flagged True'),
    },
    {
      name: 'slow-job',
      prepare: async (it) => (await open(it), { op: 'click', target: 'button "Train"' }),
      landed: kept('trained'),
    },
    { name: 'no-label', refused: true, prepare: (it) => submit(it), landing_ms: 1000, landed: kept('labelled') },
  ],
};
