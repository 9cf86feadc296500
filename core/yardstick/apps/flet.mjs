// Flet: Flutter on a canvas, with every event sent over a WebSocket.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const APP = `
import sys
import flet as ft
import flet.fastapi
import uvicorn

def keep(*words):
    with open('saved.txt', 'a') as file:
        print(*words, file=file)

def main(page):
    def place():
        if len(customer.value) < 3:
            customer.error = 'The customer needs three letters or more'
            return
        customer.error = None
        keep(customer.value, 'order', house.value)
        page.show_dialog(ft.SnackBar(f'Order placed for {customer.value}'))

    def switched():
        keep(customer.value, 'notify', notify.value)
        page.show_dialog(ft.SnackBar('Preference saved'))

    page.title = 'Order desk'
    customer = ft.TextField(label='Customer', on_submit=place)
    house = ft.Dropdown(label='Warehouse', options=[ft.DropdownOption(name) for name in ['Leeds', 'Lyon', 'Porto']])
    notify = ft.Switch(label='Notify me', on_change=switched)
    page.add(customer, house, notify, ft.Button('Place order', on_click=place))

uvicorn.run(flet.fastapi.app(main, no_cdn=True), host='127.0.0.1', port=int(sys.argv[1]))
`;
const has = (data, text) =>
  existsSync(join(data, 'saved.txt')) && readFileSync(join(data, 'saved.txt'), 'utf8').includes(text);
const kept =
  (what) =>
  (token, { data }) =>
    has(data, `${token} ${what}`);
const PLACE = { op: 'click', target: 'button "Place order"' };

/** Flutter has no elements until its hidden button is pressed. */
async function named({ step, ask, origin }, text) {
  await step({ op: 'goto', url: origin, timeout_ms: 40_000 });
  await ask({ op: 'wait_for', visible: 'css=canvas', timeout_ms: 40_000 });
  await ask({ op: 'click', target: 'Enable accessibility', by_script: true });
  await ask({ op: 'wait_for', visible: 'textbox "Customer"', timeout_ms: 40_000 });
  await step({ op: 'fill', target: 'textbox "Customer"', text });
}

export default {
  faults: ['socket-mute', 'socket-closed'],
  install: ({ pip, installed }) => pip(installed, 'flet==1.0.5', 'flet-web==1.0.5'),
  start({ serve, installed, data, port }) {
    writeFileSync(join(data, 'app.py'), APP);
    return serve(port, join(installed, 'venv/bin/python'), ['app.py', `${port}`], { cwd: data });
  },
  writes: [
    { name: 'order', prepare: async (it) => (await named(it, it.token), PLACE), landed: kept('order') },
    {
      name: 'enter',
      prepare: async (it) => (await named(it, it.token), { op: 'press', keys: 'Enter', target: 'textbox "Customer"' }),
      landed: kept('order'),
    },
    {
      name: 'switch',
      prepare: async (it) => (await named(it, it.token), { op: 'check', target: 'Notify me' }),
      landed: kept('notify True'),
    },
    {
      name: 'short-name',
      refused: true,
      prepare: async (it) => (await named(it, 'x'), PLACE),
      landed: (_, { data }) => has(data, '\nx order'),
    },
  ],
};
