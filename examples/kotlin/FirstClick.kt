// A click that is verified, and one that is caught doing nothing.

import kotlinx.coroutines.runBlocking
import surehand.Session
import surehand.SurehandException

private const val PAGE = """data:text/html,
<label>Name <input id=who></label>
<button onclick="note.textContent = 'Saved ' + who.value">Save</button>
<button>Export</button>
<p id=note role=status>"""

fun main(): Unit = runBlocking {
    val session = Session()
    try {
        session.goto(PAGE)
        session.fill("Name", "Ada")
        println(session.click("Save", expectText = "Saved Ada").verify)

        try {
            session.click("Export")
        } catch (error: SurehandException.NotOk) {
            println(error.verify)
        }
    } finally {
        session.shutdown()
    }
}
