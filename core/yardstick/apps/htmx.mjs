// htmx on Flask, with Bootstrap's styles: the server answers each request with HTML that is swapped into the page.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const APP = `
import json, os
from pathlib import Path
from flask import Flask, get_template_attribute, redirect, render_template, request, session

app = Flask(__name__, static_folder=os.environ['MODULES'], static_url_path='/static', template_folder='.')
app.secret_key = os.urandom(16)
store = Path('contacts.json')
load = lambda: json.loads(store.read_text())
save = lambda contacts: store.write_text(json.dumps(contacts))
part = lambda name, *values: get_template_attribute('parts.html', name)(*values)

@app.before_request
def require_user():
    if 'user' not in session and request.endpoint not in ('login', 'static'):
        return redirect('/login', 303)

@app.route('/login', methods=['GET', 'POST'])
def login():
    if request.method == 'GET':
        return render_template('page.html')
    session['user'] = request.form['user']
    return redirect('/')

@app.get('/')
def index():
    return render_template('page.html', contacts=load())

@app.post('/contacts')
def create():
    contacts, name, email = load(), request.form['name'], request.form['email']
    if any(one['email'] == email for one in contacts.values()):
        return part('form', name, email, 'That email is already taken. Please enter another one.')
    contacts[name] = {'email': email, 'active': False}
    save(contacts)
    return part('form') + part('appended', name, contacts[name])

@app.put('/contacts/<name>/active')
def activate(name):
    contacts = load()
    contacts[name]['active'] = 'active' in request.form
    save(contacts)
    return part('row', name, contacts[name])

@app.delete('/contacts/<name>')
def delete(name):
    save({key: one for key, one in load().items() if key != name})
    return ''
`;
const PARTS = `
{% macro form(name='', email='', error='') %}
<form hx-post="/contacts" hx-swap="outerHTML" hx-disabled-elt="find button">
  <label class="form-label" for="name">Name</label>
  <input class="form-control" id="name" name="name" value="{{ name }}" required>
  <label class="form-label" for="email">Email</label>
  <input class="form-control {{ 'is-invalid' if error }}" id="email" name="email" type="email" value="{{ email }}">
  <div class="invalid-feedback">{{ error }}</div>
  <button class="btn btn-primary mt-3">
    Add contact <span class="htmx-indicator spinner-border spinner-border-sm"></span>
  </button>
</form>
{% endmacro %}
{% macro row(name, one) %}
<tr>
  <td>{{ name }}</td>
  <td>{{ one.email }}</td>
  <td><input type="checkbox" name="active" aria-label="{{ name }} is active" hx-put="/contacts/{{ name }}/active"
    {{ 'checked' if one.active }}></td>
  <td><button class="btn btn-danger btn-sm" hx-delete="/contacts/{{ name }}" hx-confirm="Are you sure?"
    hx-swap="outerHTML swap:1s">Delete</button></td>
</tr>
{% endmacro %}
{% macro appended(name, one) %}
<template><tbody hx-swap-oob="beforeend:#contacts">{{ row(name, one) }}</tbody></template>
{% endmacro %}
`;
const PAGE = `<!doctype html>
{% from 'parts.html' import form, row %}
<title>Contacts</title>
<link rel="stylesheet" href="/static/bootstrap/dist/css/bootstrap.min.css">
<style>tr.htmx-swapping td { opacity: 0; transition: opacity 1s ease-out; }</style>
<script src="/static/htmx.org/dist/htmx.min.js"></script>
<main class="container">
  {% if contacts is defined %}
  <h1>Contacts</h1>
  <table class="table">
    <thead><tr><th>Name</th><th>Email</th><th>Active</th><th></th></tr></thead>
    <tbody id="contacts" hx-target="closest tr" hx-swap="outerHTML">
      {% for name, one in contacts.items() %}{{ row(name, one) }}{% endfor %}
    </tbody>
  </table>
  {{ form() }}
  {% else %}
  <h1>Sign in</h1>
  <form method="post" action="/login">
    <label>Username <input class="form-control" name="user"></label>
    <button class="btn btn-primary">Sign in</button>
  </form>
  {% endif %}
</main>
`;
const contacts = (data) => JSON.parse(readFileSync(join(data, 'contacts.json'), 'utf8'));
const listed = (token, { data }) => token in contacts(data);

async function open({ step, origin, data }, ...names) {
  const rows = ['ada', 'grace', ...names].map((name) => [name, { email: `${name}@example.test`, active: false }]);
  writeFileSync(join(data, 'contacts.json'), JSON.stringify(Object.fromEntries(rows)));
  await step({ op: 'goto', url: origin });
}
async function add(it, mailbox) {
  await open(it);
  await it.step({ op: 'fill', target: 'textbox "Name"', text: it.token });
  await it.step({ op: 'fill', target: 'textbox "Email"', text: `${mailbox}@example.test` });
  return { op: 'click', target: 'button "Add contact"' };
}

export default {
  faults: ['http-500', 'reset', 'signed-out'],
  install({ pip, npm, installed }) {
    pip(installed, 'flask==3.1.3');
    npm(installed, 'htmx.org@2.0.11', 'bootstrap@5.3.9');
  },
  start({ serve, installed, data, port }) {
    const files = { 'app.py': APP, 'parts.html': PARTS, 'page.html': PAGE, 'contacts.json': '{}' };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(data, name), text);
    const options = { cwd: data, env: { MODULES: join(installed, 'node_modules') } };
    return serve(port, join(installed, 'venv/bin/flask'), ['run', '--host=127.0.0.1', `--port=${port}`], options);
  },
  async signIn({ ask, origin }) {
    const { verify } = await ask({ op: 'goto', url: origin });
    if (verify.url.includes('login')) await ask({ op: 'fill', target: 'Username', text: 'ada', submit: true });
  },
  writes: [
    { name: 'add', prepare: (it) => add(it, it.token), landing_ms: 1000, landed: listed },
    {
      name: 'activate',
      prepare: async (it) => (await open(it, it.token), { op: 'check', target: `checkbox "${it.token} is active"` }),
      landing_ms: 1000,
      landed: (token, { data }) => contacts(data)[token].active,
    },
    {
      name: 'delete',
      async prepare(it) {
        await open(it, it.token);
        return { op: 'click', target: { role: 'button', name: 'Delete', nth: 2 }, dialog: 'accept' };
      },
      landing_ms: 1000,
      landed: (token, it) => !listed(token, it),
    },
    { name: 'twin-email', refused: true, prepare: (it) => add(it, 'ada'), landing_ms: 1000, landed: listed },
  ],
};
