// Radix's widgets: portals, focus traps, and exits that wait for an animation.
import * as Checkbox from '@radix-ui/react-checkbox';
import * as Dialog from '@radix-ui/react-dialog';
import * as Menu from '@radix-ui/react-dropdown-menu';
import * as Select from '@radix-ui/react-select';
import * as Toast from '@radix-ui/react-toast';
import { useState } from 'react';
import { mount } from './shared/react.js';

// The select sets its style sheet as HTML.
trustedTypes.createPolicy('default', { createHTML: (html) => html });

const STYLE = `
  @keyframes leave { to { opacity: 0 } }
  [role=dialog] { position: fixed; inset: 30%; background: white }
  [role=dialog][data-state=closed] { animation: leave 150ms }
  [role=checkbox] { width: 20px; height: 20px }`;

const Editor = () => (
  <Dialog.Root>
    <Dialog.Trigger>Edit</Dialog.Trigger>
    <Dialog.Portal>
      <Dialog.Content aria-describedby={undefined}>
        <Dialog.Title>Your profile</Dialog.Title>
        <button>Dead</button>
        <Dialog.Close>Close</Dialog.Close>
      </Dialog.Content>
    </Dialog.Portal>
  </Dialog.Root>
);

function Actions() {
  const [archived, setArchived] = useState(false);
  return (
    <Menu.Root>
      <Menu.Trigger>Actions</Menu.Trigger>
      {archived && <p>In the archive</p>}
      <Menu.Portal>
        <Menu.Content>
          <Menu.Item onSelect={(event) => event.preventDefault()}>Dead</Menu.Item>
          <Menu.Item onSelect={() => setArchived(true)}>Archive</Menu.Item>
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

const Fruit = () => (
  <Select.Root defaultValue="Apple">
    <Select.Trigger aria-label="Fruit">
      <Select.Value />
    </Select.Trigger>
    <Select.Portal>
      <Select.Content position="popper">
        <Select.Viewport>
          {['Apple', 'Pear'].map((name) => (
            <Select.Item key={name} value={name}>
              <Select.ItemText>{name}</Select.ItemText>
            </Select.Item>
          ))}
        </Select.Viewport>
      </Select.Content>
    </Select.Portal>
  </Select.Root>
);

function Toasts() {
  const [text, setText] = useState('');
  return (
    <Toast.Provider>
      <button onClick={() => setText('Draft saved')}>Save</button>
      <button onClick={() => setText('Error: could not publish')}>Publish</button>
      {text && (
        <Toast.Root key={text}>
          <Toast.Title>{text}</Toast.Title>
        </Toast.Root>
      )}
      <Toast.Viewport />
    </Toast.Provider>
  );
}

const Widgets = () => (
  <>
    <style>{STYLE}</style>
    <Editor />
    <Actions />
    <Fruit />
    <Checkbox.Root aria-label="News" />
    <Checkbox.Root aria-label="Locked" checked={false} />
    <Toasts />
  </>
);

mount({ Widgets });
