// PyView: Phoenix LiveView's client. Events go over a WebSocket, and each reply is a patch to the page.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const APP = `
from pathlib import Path
from markupsafe import Markup
from pydantic import BaseModel, Field
from pyview import LiveView, PyView, defaultRootTemplate
from pyview.changesets.changesets import change_set
from starlette.staticfiles import StaticFiles

class Volunteer(BaseModel):
    name: str = Field(min_length=3, max_length=30)

def keep(*words):
    with open('saved.txt', 'a') as file:
        print(*words, file=file)

volunteers = {}

class Volunteers(LiveView):
    async def mount(self, socket, session):
        # Each trial starts from a short list that holds its own row.
        volunteers.clear()
        volunteers.update({name: {'name': name, 'out': False} for name in Path('seed.txt').read_text().split()})
        socket.context = {'volunteers': list(volunteers.values()), 'form': change_set(Volunteer)}

    async def handle_event(self, event, payload, socket):
        form = socket.context['form']
        if event == 'validate':
            form.apply(payload)
        elif event == 'save':
            volunteer = form.save({'name': payload['name'][0]})
            if volunteer and volunteer.name in volunteers:
                form.errors['name'] = 'has already been taken'
            elif volunteer:
                volunteers[volunteer.name] = {'name': volunteer.name, 'out': False}
                keep(volunteer.name, 'created')
                socket.context['form'] = change_set(Volunteer)
                socket.put_flash('info', 'Volunteer created successfully')
        elif event == 'toggle':
            row = volunteers[payload['name']]
            row['out'] = not row['out']
            keep(row['name'], 'out', row['out'])
        elif event == 'delete':
            keep(volunteers.pop(payload['name'])['name'], 'deleted')
        socket.context['volunteers'] = list(volunteers.values())

app = PyView()
app.mount('/static', StaticFiles(packages=[('pyview', 'static')]))
app.mount('/css', StaticFiles(directory='css'))
sheets = '<link rel="stylesheet" href="/css/milligram.css"><link rel="stylesheet" href="/css/nprogress.css">'
app.rootTemplate = defaultRootTemplate(css=Markup(sheets), title='Volunteers')
app.add_live_view('/', Volunteers)
`;
const VIEW = `
<main class="container">
  {% if flash.info %}
  <p class="alert alert-info" role="alert" phx-click="lv:clear-flash" phx-value-key="info">{{ flash.info }}</p>
  {% endif %}
  <h1>Volunteer check-in</h1>
  <form id="volunteer-form" phx-change="validate" phx-submit="save">
    <label for="name">Name</label>
    <input id="name" name="name" type="text" value="{{ form.changes.name }}" phx-debounce="300" autocomplete="off">
    {% if form.errors.name %}
    <span class="invalid-feedback" phx-feedback-for="name">{{ form.errors.name }}</span>
    {% endif %}
    <button type="submit" phx-disable-with="Saving...">Save</button>
  </form>
  <table>
    {% for one in volunteers %}
    <tr id="volunteer-{{ one.name }}">
      <td>{{ one.name }}</td>
      <td>
        <button class="button-outline" phx-click="toggle" phx-value-name="{{ one.name }}">
          {% if one.out %}Check in{% else %}Check out{% endif %}
        </button>
      </td>
      <td><a href="#" phx-click="delete" phx-value-name="{{ one.name }}">Delete</a></td>
    </tr>
    {% endfor %}
  </table>
</main>
`;
const STYLE = `
.alert { padding: 15px; border: 1px solid; border-radius: 4px; }
.alert-info { color: #31708f; background: #d9edf7; }
.invalid-feedback { display: block; margin: -1rem 0 2rem; color: #a94442; }
.phx-no-feedback.invalid-feedback { display: none; }
.phx-click-loading { opacity: 0.5; transition: opacity 1s ease-out; }
.phx-loading { cursor: wait; }
`;
const saved = (data) => (existsSync(join(data, 'saved.txt')) ? readFileSync(join(data, 'saved.txt'), 'utf8') : '');
const kept =
  (what) =>
  (token, { data }) =>
    saved(data).includes(`${token} ${what}`);

async function open({ step, ask, origin, data }, ...names) {
  writeFileSync(join(data, 'seed.txt'), ['Ada', 'Grace', ...names].join(' '));
  await step({ op: 'goto', url: origin });
  await ask({ op: 'wait_for', visible: 'css=.phx-connected' });
}
async function add(it, ...names) {
  await open(it, ...names);
  await it.step({ op: 'fill', target: 'textbox "Name"', text: it.token });
  return { op: 'click', target: 'button "Save"' };
}
async function inRow(it, role, name) {
  await open(it, it.token);
  return { op: 'click', target: { role, name, within: `css=#volunteer-${it.token}` } };
}

export default {
  faults: ['socket-mute', 'socket-closed'],
  install({ pip, npm, installed }) {
    pip(installed, 'pyview-web==0.9.0', 'uvicorn==0.58.0');
    npm(installed, 'milligram@1.4.1', 'nprogress@0.2.0');
  },
  start({ run, serve, installed, data, port }) {
    const sheets = ['milligram/dist/milligram.css', 'nprogress/nprogress.css'];
    run('install', ['-Dt', join(data, 'css'), ...sheets], { cwd: join(installed, 'node_modules') });
    // A view takes the template and the styles that share its file's name.
    for (const [type, text] of Object.entries({ py: APP, html: VIEW, css: STYLE })) {
      writeFileSync(join(data, `desk.${type}`), text);
    }
    const flags = ['--host=127.0.0.1', `--port=${port}`];
    return serve(port, join(installed, 'venv/bin/uvicorn'), ['desk:app', ...flags], { cwd: data });
  },
  writes: [
    { name: 'create', prepare: (it) => add(it), landing_ms: 1000, landed: kept('created') },
    { name: 'check-out', prepare: (it) => inRow(it, 'button', 'Check out'), landing_ms: 1000, landed: kept('out') },
    { name: 'delete', prepare: (it) => inRow(it, 'link', 'Delete'), landing_ms: 1000, landed: kept('deleted') },
    { name: 'twin', refused: true, prepare: (it) => add(it, it.token), landing_ms: 1000, landed: kept('created') },
  ],
};
