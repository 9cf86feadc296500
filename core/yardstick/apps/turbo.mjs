// Turbo on Flask, laid out like a Rails scaffold: forms go by fetch, and answers are pages, frames or streams.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const APP = `
import json, os
from pathlib import Path
from flask import Flask, Response, flash, redirect, render_template, request, session

app = Flask(__name__, static_folder=os.environ['MODULES'], static_url_path='/static', template_folder='.')
app.secret_key = os.urandom(16)
store = Path('quotes.json')
load = lambda: json.loads(store.read_text())
save = lambda quotes: store.write_text(json.dumps(quotes))
page = lambda view, **values: render_template('page.html', view=view, **values)

@app.before_request
def require_user():
    if 'user' not in session and request.endpoint not in ('login', 'static'):
        return redirect('/login', 303)

@app.route('/login', methods=['GET', 'POST'])
def login():
    if request.method == 'GET':
        return page('login')
    session['user'] = request.form['user']
    return redirect('/', 303)

@app.get('/')
def index():
    return page('index', quotes=load())

@app.get('/quotes/new')
def new():
    return page('form', action='/quotes')

@app.get('/quotes/<id>/edit')
def edit(id):
    return page('form', action=f'/quotes/{id}', id=id, name=load()[id])

@app.post('/quotes')
@app.post('/quotes/<id>')
def write(id=None):
    quotes, name = load(), request.form['name']
    if any(other == name for key, other in quotes.items() if key != id):
        return page('form', action=request.path, id=id, name=name, error='Name has already been taken'), 422
    save({**quotes, id or os.urandom(4).hex(): name})
    if not id:
        flash('Quote was successfully created.')
    return redirect('/', 303)

@app.post('/quotes/<id>/destroy')
def destroy(id):
    save({key: name for key, name in load().items() if key != id})
    stream = f'<turbo-stream action="remove" target="quote_{id}"></turbo-stream>'
    return Response(stream, mimetype='text/vnd.turbo-stream.html')
`;
const PAGE = `<!doctype html>
<head>
  <title>Quotes</title>
  <script type="module" src="/static/@hotwired/turbo/dist/turbo.es2017-esm.js"></script>
</head>
<body>
  {% for notice in get_flashed_messages() %}<p style="color: green">{{ notice }}</p>{% endfor %}
  {% if view == 'login' %}
  <h1>Sign in</h1>
  <form method="post" action="/login"><label>Username <input name="user"></label> <button>Sign in</button></form>
  {% elif view == 'index' %}
  <h1>Quotes</h1>
  {% for id, name in quotes.items() %}
  <turbo-frame id="quote_{{ id }}" style="display: block">
    <p><strong>Name:</strong> {{ name }} <a href="/quotes/{{ id }}/edit">Edit</a></p>
    <form method="post" action="/quotes/{{ id }}/destroy" data-turbo-confirm="Are you sure?">
      <button>Destroy</button>
    </form>
  </turbo-frame>
  {% endfor %}
  <p><a href="/quotes/new">New quote</a></p>
  {% else %}
  <h1>{{ 'Editing' if id else 'New' }} quote</h1>
  {% if id %}<turbo-frame id="quote_{{ id }}">{% endif %}
  <form method="post" action="{{ action }}">
    {% if error %}
    <div style="color: red"><h2>1 error prohibited this quote from being saved:</h2><ul><li>{{ error }}</li></ul></div>
    {% endif %}
    <div><label for="name" style="display: block">Name</label> <input id="name" name="name" value="{{ name }}"></div>
    <button data-turbo-submits-with="Saving...">{{ 'Update' if id else 'Create' }} Quote</button>
  </form>
  {% if id %}</turbo-frame>{% endif %}
  <p><a href="/">Back to quotes</a></p>
  {% endif %}
</body>
`;
const quotes = (data) => JSON.parse(readFileSync(join(data, 'quotes.json'), 'utf8'));
const count = (token, data) => Object.values(quotes(data)).filter((name) => name === token).length;
const once = (token, { data }) => count(token, data) === 1;
const second = (role, name) => ({ role, name, within: 'css=#quote_2' });

async function open({ step, origin, data }, name = 'Second quote') {
  writeFileSync(join(data, 'quotes.json'), JSON.stringify({ 1: 'First quote', 2: name }));
  await step({ op: 'goto', url: origin });
}
async function submit(it, link, button, existing) {
  await open(it, existing);
  await it.step({ op: 'click', target: link });
  await it.step({ op: 'fill', target: 'textbox "Name"', text: it.token });
  return { op: 'click', target: `button "${button} Quote"` };
}

export default {
  faults: ['http-500', 'reset', 'signed-out'],
  install({ pip, npm, installed }) {
    pip(installed, 'flask==3.1.3');
    npm(installed, '@hotwired/turbo@8.0.23');
  },
  start({ serve, installed, data, port }) {
    const files = { 'app.py': APP, 'page.html': PAGE, 'quotes.json': '{}' };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(data, name), text);
    const options = { cwd: data, env: { MODULES: join(installed, 'node_modules') } };
    return serve(port, join(installed, 'venv/bin/flask'), ['run', '--host=127.0.0.1', `--port=${port}`], options);
  },
  async signIn({ ask, origin }) {
    const { verify } = await ask({ op: 'goto', url: origin });
    if (verify.url.includes('login')) await ask({ op: 'fill', target: 'Username', text: 'ada', submit: true });
  },
  writes: [
    { name: 'create', prepare: (it) => submit(it, 'link "New quote"', 'Create'), landing_ms: 1000, landed: once },
    { name: 'rename', prepare: (it) => submit(it, second('link', 'Edit'), 'Update'), landing_ms: 1000, landed: once },
    {
      name: 'destroy',
      async prepare(it) {
        await open(it, it.token);
        return { op: 'click', target: second('button', 'Destroy'), dialog: 'accept' };
      },
      landing_ms: 1000,
      landed: (token, { data }) => count(token, data) === 0,
    },
    {
      name: 'twin',
      refused: true,
      prepare: (it) => submit(it, 'link "New quote"', 'Create', it.token),
      landing_ms: 1000,
      landed: (token, { data }) => count(token, data) > 1,
    },
  ],
};
