// react-admin: React, Material UI and TanStack Query, over the REST API of json-server.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const APP = `
import { createRoot } from 'react-dom/client';
import jsonServerProvider from 'ra-data-json-server';
import {
  Admin, Create, DataTable, DeleteButton, Edit, List, Resource, SelectInput, SimpleForm, TextInput, email, required,
} from 'react-admin';

const plans = [{ id: 'free', name: 'Free' }, { id: 'team', name: 'Team' }];
const Form = () => (
  <SimpleForm>
    <TextInput source="name" validate={required()} />
    <TextInput source="email" validate={email()} />
    <SelectInput source="plan" choices={plans} />
  </SimpleForm>
);
const Customers = () => (
  <List sort={{ field: 'id', order: 'DESC' }}>
    <DataTable>
      <DataTable.Col source="name" />
      <DataTable.Col source="email" />
      <DataTable.Col source="plan" />
      <DataTable.Col><DeleteButton mutationMode="pessimistic" /></DataTable.Col>
    </DataTable>
  </List>
);
const NewCustomer = () => <Create redirect="list"><Form /></Create>;
const EditCustomer = () => <Edit><Form /></Edit>;

createRoot(document.getElementById('root')).render(
  <Admin dataProvider={jsonServerProvider(location.origin)} disableTelemetry>
    <Resource name="customers" list={Customers} create={NewCustomer} edit={EditCustomer} />
  </Admin>,
);
`;
const PAGE = '<!doctype html><meta charset="utf-8"><title>Customers</title><div id="root"></div>';
const PACKAGES = ['react-admin@5.15.7', 'ra-data-json-server@5.15.3', 'json-server@0.17.4', 'esbuild@0.28.2'];
const PEERS = ['react@19.3.1', 'react-dom@19.3.1', '@mui/material@9.6.0', '@mui/icons-material@9.6.0'];
const listed = (token, { data }) => readFileSync(join(data, 'db.json'), 'utf8').includes(token);

async function open({ step, ask, origin }, path, visible) {
  await step({ op: 'goto', url: `${origin}/#/customers${path}`, timeout_ms: 30_000 });
  await ask({ op: 'wait_for', visible, quiet: true });
}
async function create(it, address) {
  await open(it, '/create', 'button "Save"');
  await it.step({ op: 'fill', target: 'textbox "Name"', text: it.token });
  await it.step({ op: 'fill', target: 'textbox "Email"', text: address });
  await it.step({ op: 'select', target: 'combobox "Plan"', option: 'Team' });
  return { op: 'click', target: 'button "Save"' };
}
async function edit(it) {
  await open(it, '/1', 'button "Save"');
  await it.step({ op: 'fill', target: 'textbox "Name"', text: it.token });
  return { op: 'click', target: 'button "Save"' };
}
async function remove(it) {
  const [headers, body] = [{ 'content-type': 'application/json' }, JSON.stringify({ name: it.token, plan: 'free' })];
  await fetch(`http://127.0.0.1:${it.port}/customers`, { method: 'POST', headers, body });
  await open(it, '', `text=${it.token}`);
  await it.step({ op: 'click', target: { role: 'button', name: 'Delete', nth: 0 } }); // The newest row is first.
  return { op: 'click', target: 'button "Confirm"' };
}

export default {
  faults: ['http-500', 'reset'],
  install({ npm, run, installed }) {
    npm(installed, ...PACKAGES, ...PEERS);
    writeFileSync(join(installed, 'app.jsx'), APP);
    const flags = ['app.jsx', '--bundle', '--minify', '--jsx=automatic', '--outfile=public/app.js'];
    run(join(installed, 'node_modules/.bin/esbuild'), flags, { cwd: installed });
    writeFileSync(join(installed, 'public/index.html'), `${PAGE}<script src="app.js"></script>`);
  },
  start({ serve, installed, data, port }) {
    cpSync(join(installed, 'public'), join(data, 'public'), { recursive: true });
    const customers = [{ id: 1, name: 'Ada', email: 'ada@example.test', plan: 'free' }];
    writeFileSync(join(data, 'db.json'), JSON.stringify({ customers }));
    const flags = ['db.json', '--host', '127.0.0.1', '--port', `${port}`, '--quiet'];
    const env = { NO_UPDATE_NOTIFIER: '1' };
    return serve(port, join(installed, 'node_modules/.bin/json-server'), flags, { cwd: data, env });
  },
  writes: [
    { name: 'create', prepare: (it) => create(it, 'grace@example.test'), landing_ms: 1000, landed: listed },
    // By default an edit is sent only when the time to undo it has passed.
    { name: 'edit', prepare: edit, landing_ms: 6500, landed: listed },
    { name: 'delete', prepare: remove, landing_ms: 1000, landed: (token, it) => !listed(token, it) },
    { name: 'bad-email', refused: true, prepare: (it) => create(it, 'grace'), landing_ms: 1000, landed: listed },
  ],
};
