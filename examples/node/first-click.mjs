// A click that is verified, and one that is caught doing nothing.

import { NotOkError, Session } from 'surehand';

const PAGE = `data:text/html,
<label>Name <input id=who></label>
<button onclick="note.textContent = 'Saved ' + who.value">Save</button>
<button>Export</button>
<p id=note role=status>`;

const session = await Session.launch();
try {
  await session.goto(PAGE);
  await session.fill('Name', 'Ada');
  const { verify } = await session.click('Save', { expectText: 'Saved Ada' });
  console.log(String(verify));

  await session.click('Export');
} catch (error) {
  if (!(error instanceof NotOkError && error.verify.verdict === 'no_effect')) throw error;
  console.log(error.message);
} finally {
  await session.close();
}
