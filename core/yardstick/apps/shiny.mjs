// Shiny for Python: Bootstrap and jQuery bindings, with inputs and reactive outputs carried by one WebSocket.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const APP = `
from shiny import App, reactive, render, ui

def keep(*words):
    with open('saved.txt', 'a') as file:
        print(*words, file=file)

page = ui.page_sidebar(
    ui.sidebar(
        ui.input_text('label', 'Sample'),
        ui.input_selectize('site', 'Site', ['Harbour', 'Marsh', 'Reef']),
        ui.input_numeric('ph', 'Acidity', 7),
        ui.input_action_button('add', 'Add sample', class_='btn-primary'),
    ),
    ui.card(ui.card_header('Samples'), ui.output_ui('listing'), ui.input_action_button('clear', 'Clear log')),
    ui.card(ui.input_text_area('notes', 'Field notes'), ui.input_task_button('file', 'File report'),
            ui.output_text('report')),
    title='Water survey',
)

def server(input, output, session):
    samples = reactive.value(['First, Harbour, pH 8'])

    @render.ui
    def listing():
        return ui.tags.ul([ui.tags.li(sample) for sample in samples()])

    @reactive.effect
    @reactive.event(input.add)
    def add():
        if input.ph() is None or not 0 <= input.ph() <= 14:
            ui.notification_show('pH must be between 0 and 14', type='error')
            return
        keep(input.label(), 'added', input.site())
        samples.set([*samples(), f'{input.label()}, {input.site()}, pH {input.ph()}'])
        ui.update_text('label', value='')
        ui.notification_show('Sample added', type='message')

    @reactive.effect
    @reactive.event(input.clear)
    def ask():
        buttons = [ui.modal_button('Cancel'), ui.input_action_button('confirm', 'Delete', class_='btn-danger')]
        ui.modal_show(ui.modal('Delete every sample in the log?', title='Clear log', footer=ui.TagList(*buttons)))

    @reactive.effect
    @reactive.event(input.confirm)
    def clear():
        keep(session.clientdata.url_search(), 'cleared')
        samples.set([])
        ui.modal_remove()

    @render.text
    @reactive.event(input.file)
    def report():
        keep(input.notes(), 'filed')
        return f'Report {input.file()} filed, with {len(input.notes())} characters of notes'

app = App(page, server)
`;
const saved = (data) => (existsSync(join(data, 'saved.txt')) ? readFileSync(join(data, 'saved.txt'), 'utf8') : '');
const kept =
  (what) =>
  (token, { data }) =>
    saved(data).includes(`${token} ${what}`);

/** The token names the log. Its first sample shows once the socket is up. */
async function open({ step, ask, origin, token }) {
  await step({ op: 'goto', url: `${origin}/?log=${token}`, timeout_ms: 30_000 });
  await ask({ op: 'wait_for', visible: 'css=#listing li', quiet: true });
}
async function add(it, ph) {
  await open(it);
  await it.step({ op: 'fill', target: 'textbox "Sample"', text: it.token });
  await it.step({ op: 'select', target: 'css=.selectize-input', option: 'Reef' });
  await it.step({ op: 'fill', target: 'spinbutton "Acidity"', text: ph });
  return { op: 'click', target: 'button "Add sample"' };
}
async function report(it) {
  await open(it);
  await it.step({ op: 'fill', target: 'textbox "Field notes"', text: it.token });
  return { op: 'click', target: 'button "File report"' };
}
async function clear(it) {
  await open(it);
  await it.step({ op: 'click', target: 'button "Clear log"' });
  return { op: 'click', target: 'button "Delete"' };
}

export default {
  faults: ['socket-mute', 'socket-closed'],
  install: ({ pip, installed }) => pip(installed, 'shiny==1.8.0'),
  start({ serve, installed, data, port }) {
    writeFileSync(join(data, 'app.py'), APP);
    const flags = ['run', '--no-dev-mode', '--host=127.0.0.1', `--port=${port}`, 'app.py'];
    return serve(port, join(installed, 'venv/bin/shiny'), flags, { cwd: data, env: { HOME: data } });
  },
  writes: [
    { name: 'add', prepare: (it) => add(it, '8'), landing_ms: 1000, landed: kept('added Reef') },
    { name: 'report', prepare: report, landing_ms: 1000, landed: kept('filed') },
    { name: 'clear', prepare: clear, landing_ms: 1000, landed: kept('cleared') },
    { name: 'out-of-range', refused: true, prepare: (it) => add(it, '41'), landing_ms: 1000, landed: kept('added') },
  ],
};
