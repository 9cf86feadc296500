// Editors, searchable lists and sortable ones, as their libraries make them.
import { python } from '@codemirror/lang-python';
import ace from 'ace-builds/src-noconflict/ace';
import { EditorView, basicSetup } from 'codemirror';
import Quill from 'quill';
import { createRoot } from 'react-dom/client';
import Select from 'react-select';
import Sortable from 'sortablejs';
import { scene } from './shared/common.js';
import { add } from './shared/dom.js';

trustedTypes.createPolicy('default', { createHTML: (html) => html });

const box = add('div');
const options = ['Apple', 'Apricot', 'Banana', 'Cherry'].map((label) => ({ label, value: label[0] + label.length }));

/** Each scene returns the way to ask its library what it holds. */
const scenes = {
  CodeMirror() {
    const view = new EditorView({ doc: 'old', extensions: [basicSetup, python()], parent: box });
    return () => view.state.doc.toString();
  },
  Ace() {
    box.style.height = '200px';
    const editor = ace.edit(box, { value: 'old', useWorker: false });
    return () => editor.getValue();
  },
  Quill() {
    box.style.whiteSpace = 'pre-wrap';
    const quill = new Quill(box);
    quill.root.ariaLabel = 'Letter';
    return () => quill.getText();
  },
  Select() {
    const chosen = {};
    const list = (name, isMulti) => (
      <Select aria-label={name} options={options} isMulti={isMulti} onChange={(now) => (chosen[name] = now)} />
    );
    createRoot(box).render([list('Fruit', false), list('Basket', true)]);
    return () => [chosen.Fruit, ...chosen.Basket].map(({ label }) => label).join();
  },
  Sortable: () => sortable({}),
  SortableByPointer: () => sortable({ forceFallback: true }),
  SortableAfterHold: () => sortable({ forceFallback: true, delay: 400 }),
};

function sortable(settings) {
  for (const name of ['One', 'Two', 'Three', 'Four']) add('p', name, box).style.cssText = 'padding: 10px; margin: 0';
  Sortable.create(box, settings);
  return () => box.textContent;
}

window.held = scenes[scene]();
