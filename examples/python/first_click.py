"""A click that is verified, and one that is caught doing nothing."""

import surehand

PAGE = """data:text/html,
<label>Name <input id=who></label>
<button onclick="note.textContent = `Saved ${who.value}`">Save</button>
<button>Export</button>
<p id=note role=status>"""

with surehand.Session() as session:
    session.goto(PAGE)
    session.fill("Name", "Ada")
    print(session.click("Save", expect_text="Saved Ada").verify)

    try:
        session.click("Export")
    except surehand.NotOkError as error:
        print(error.verify)
