// Streamlit: React, with every event sent over a WebSocket as protobuf, and the script run again for each.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const APP = `
import time
import pandas as pd
import streamlit as st

def keep(*words):
    with open('saved.txt', 'a') as file:
        print(*words, file=file)

st.title('Order desk')
clerk = st.sidebar.text_input('Clerk')
st.sidebar.toggle('Notify me', key='notify', on_change=lambda: keep(clerk, 'notify', st.session_state.notify))
st.sidebar.selectbox('Warehouse', ['Leeds', 'Lyon', 'Porto'], key='house', on_change=lambda: keep(clerk, 'warehouse', st.session_state.house))
st.sidebar.slider('Credit', 0, 50, key='credit', on_change=lambda: keep(clerk, 'credit', st.session_state.credit))
order, stock, jobs = st.tabs(['New order', 'Stock', 'Jobs'])
with order.form('order'):
    customer = st.text_input('Customer')
    product = st.selectbox('Product', ['Tea', 'Coffee', 'Cocoa'])
    tags = st.multiselect('Tags', ['Gift', 'Fragile', 'Express'])
    due = st.date_input('Due')
    amount = st.number_input('Amount', 1, 100)
    discount = st.slider('Discount', 0, 50)
    if st.form_submit_button('Place order'):
        if len(customer) < 3:
            st.error('The customer needs three letters or more')
        elif discount > 30:
            st.warning('Discounts over 30% need a manager')
        else:
            keep(customer, 'order', product, tags, due, amount, discount)
            st.success(f'Order placed for {customer}')
with stock:
    table = st.data_editor(pd.DataFrame({'Item': ['Tea', 'Coffee'], 'Count': [5, 7]}))
    if st.button('Save stock'):
        keep(clerk, 'stock', table.values.tolist())
        st.toast('Stock saved')
    st.file_uploader('Delivery note', ['csv', 'md'], key='note', on_change=lambda: st.session_state.note and keep(clerk, 'upload', st.session_state.note.name))
with jobs:
    if st.button('Close the day'):
        with st.spinner('Adding up'):
            time.sleep(3)
        keep(clerk, 'closed')
        st.success('The day is closed')
    if st.button('Send invoices'):
        time.sleep(3)
        st.error('The mail server refused the invoices')
    if st.button('Export'):
        raise KeyError('ledger')
`;
const has = (data, text) =>
  existsSync(join(data, 'saved.txt')) && readFileSync(join(data, 'saved.txt'), 'utf8').includes(text);
const kept =
  (what) =>
  (token, { data }) =>
    has(data, `${token} ${what}`);

/** Opens a tab of the app, with the token in the field that the write will save. */
async function open({ step, ask, origin, token }, tab, field = 'Clerk') {
  await step({ op: 'goto', url: origin });
  for (const visible of ['textbox "Customer"', 'combobox "Warehouse"', 'slider "Credit"'])
    await ask({ op: 'wait_for', visible, timeout_ms: 40_000 });
  await step({ op: 'fill', target: `textbox "${field}"`, text: token });
  if (tab) await step({ op: 'click', target: `tab "${tab}"` });
  await ask({ op: 'wait_for', quiet: true });
}

export default {
  faults: ['socket-mute', 'socket-closed', 'http-500'],
  install: ({ pip, installed }) => pip(installed, 'streamlit==1.69.0'),
  start({ serve, installed, data, port }) {
    writeFileSync(join(data, 'app.py'), APP);
    const flags = [
      '--server.address=127.0.0.1',
      `--server.port=${port}`,
      '--server.headless=true',
      '--server.fileWatcherType=none',
      '--browser.gatherUsageStats=false',
    ];
    return serve(port, join(installed, 'venv/bin/streamlit'), ['run', 'app.py', ...flags], {
      cwd: data,
      env: { HOME: data },
    });
  },
  writes: [
    {
      name: 'order',
      prepare: async (it) => (await open(it, null, 'Customer'), { op: 'click', target: 'Place order' }),
      landed: kept('order'),
    },
    {
      name: 'toggle',
      prepare: async (it) => (await open(it), { op: 'check', target: 'Notify me' }),
      landed: kept('notify True'),
    },
    {
      name: 'slider',
      prepare: async (it) => (await open(it), { op: 'fill', target: 'slider "Credit"', text: '20' }),
      landed: kept('credit 20'),
    },
    {
      name: 'upload',
      prepare: async (it) => (
        await open(it, 'Stock'),
        { op: 'upload', target: 'button "Upload"', files: [resolve('README.md')] }
      ),
      landed: kept('upload'),
    },
    {
      name: 'slow-job',
      prepare: async (it) => (await open(it, 'Jobs'), { op: 'click', target: 'Close the day' }),
      landing_ms: 5000,
      landed: kept('closed'),
    },
    {
      name: 'slow-refusal',
      refused: true,
      prepare: async (it) => (await open(it, 'Jobs'), { op: 'click', target: 'Send invoices' }),
      landed: kept('sent'),
    },
  ],
};
