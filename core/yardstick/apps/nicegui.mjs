// NiceGUI: Vue and Quasar, with every event sent over Socket.IO to handlers in Python.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const APP = `
import os
from nicegui import ui

def keep(*words):
    with open('saved.txt', 'a') as file:
        print(*words, file=file)

@ui.page('/')
def desk(guest: str):
    bookings = {'Ada': 'Attic', guest: 'Garden'}

    def book():
        if room.value in bookings.values():
            ui.notify(f'The {room.value} room is already booked', type='warning')
            return
        bookings[name.value] = room.value
        keep(name.value, 'booked', room.value)
        name.value = ''
        listing.refresh()
        ui.notify('Booking saved', type='positive')

    async def remove(who):
        if await question:
            del bookings[who]
            keep(who, 'removed')
            listing.refresh()

    @ui.refreshable
    def listing():
        for who, where in bookings.items():
            with ui.row().classes('items-center'):
                ui.label(f'{who}, {where}')
                ui.checkbox(f'Breakfast for {who}', on_change=lambda event, who=who: keep(who, 'meal', event.value))
                ui.button(icon='delete', on_click=lambda who=who: remove(who)).props(f'flat aria-label="Remove {who}"')

    with ui.dialog() as question, ui.card():
        ui.label('Are you sure?')
        with ui.row():
            ui.button('Yes', on_click=lambda: question.submit(True))
            ui.button('No', on_click=lambda: question.submit(False))
    ui.label('Guest house').classes('text-h4')
    with ui.card():
        name = ui.input('Guest', validation={'Input too long': lambda value: len(value) < 30})
        room = ui.select(['Attic', 'Garden', 'Tower'], label='Room').classes('w-40')
        ui.button('Book', on_click=book)
    listing()

ui.run(host='127.0.0.1', port=int(os.environ['PORT']), title='Guest house', show=False, reload=False)
`;
const saved = (data) => (existsSync(join(data, 'saved.txt')) ? readFileSync(join(data, 'saved.txt'), 'utf8') : '');
const kept =
  (what) =>
  (token, { data }) =>
    saved(data).includes(`${token} ${what}`);

/** Opens the desk with a booking in this guest's name. */
async function open({ step, ask, origin }, guest) {
  await step({ op: 'goto', url: `${origin}/?guest=${guest}`, timeout_ms: 30_000 });
  await ask({ op: 'wait_for', visible: 'button "Book"', quiet: true });
}
async function book(it, option) {
  await open(it, 'Grace');
  await it.step({ op: 'fill', target: 'textbox "Guest"', text: it.token });
  await it.step({ op: 'select', target: 'combobox "Room"', option });
  return { op: 'click', target: 'button "Book"' };
}
async function breakfast(it) {
  await open(it, it.token);
  return { op: 'check', target: `checkbox "Breakfast for ${it.token}"` };
}
async function remove(it) {
  await open(it, it.token);
  await it.step({ op: 'click', target: `button "Remove ${it.token}"` });
  return { op: 'click', target: 'button "Yes"' };
}

export default {
  faults: ['socket-mute', 'socket-closed'],
  install: ({ pip, installed }) => pip(installed, 'nicegui==4.2.0'),
  start({ serve, installed, data, port }) {
    writeFileSync(join(data, 'desk.py'), APP);
    return serve(port, join(installed, 'venv/bin/python'), ['desk.py'], { cwd: data, env: { HOME: data, PORT: port } });
  },
  writes: [
    { name: 'book', prepare: (it) => book(it, 'Tower'), landing_ms: 1000, landed: kept('booked Tower') },
    { name: 'breakfast', prepare: breakfast, landing_ms: 1000, landed: kept('meal True') },
    { name: 'remove', prepare: remove, landing_ms: 1000, landed: kept('removed') },
    { name: 'taken', refused: true, prepare: (it) => book(it, 'Attic'), landing_ms: 1000, landed: kept('booked') },
  ],
};
