// What a Kotlin program relies on. A failed check ends it with an exception.

import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import surehand.*

private const val PAGE = """data:text/html,<label>Name <input></label><button>Dead</button>
<button onclick="this.after('Saved')">Save</button><button onclick="console.log('pressed')">Start</button>"""

private val OFFLINE = listOf("--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND")

private inline fun <reified E : SurehandException> thrownBy(call: () -> Unit): E =
    runCatching(call).exceptionOrNull().let { it as? E ?: error("expected ${E::class}, not $it") }

private suspend inline fun <reified E : Event> Events.nextOf(): E {
    while (true) (checkNotNull(next()) as? E)?.let { return it }
}

private suspend fun resultsAreTyped(session: Session) {
    val verify = session.click(target(TargetFields(role = "button", name = "Save")), expectText = "Saved").verify
    check(verify.verdict == Verdict.VERIFIED && verify.expectations.single().met) { verify }
    check("$verify".startsWith("verified: \"Saved\" shows")) { verify }
    check(session.fillForm(listOf(Field("Name", text = "Zoë 🙂"))).data.steps.size == 1)
    check(session.describe("Name").data.value == "Zoë 🙂")
    check(session.eval("({ snake_key: [null] })").data.value == """{"snake_key":[null]}""")
    check(session.screenshot().data.bytes.decodeToString(1, 4) == "PNG")
    check(session.call("snapshot", "{}").text.contains("button \"Save\""))
    check(session.tools(ToolFormat.ANTHROPIC).contains("input_schema"))
}

private suspend fun errorsAreTyped(session: Session) {
    check(thrownBy<SurehandException.NotOk> { session.click("Dead") }.verify.verdict == Verdict.NO_EFFECT)
    check(!session.click("Dead", strict = false).ok)
    check(thrownBy<SurehandException.NotFound> { session.switchTab("t9") }.hint != null)
    check("timeout_ms" in thrownBy<SurehandException.InvalidRequest> { session.tabs(timeoutMs = -1) }.reason)
}

private suspend fun aPersonApproves() = coroutineScope {
    val session = Session(Config(browserArgs = OFFLINE, approvals = ApprovalMode.ASK))
    val events = session.events()
    session.takeApprovals()
    launch { for (answer in listOf(false, true)) session.answerApproval(events.nextOf<Event.Approval>().data.id, answer) }
    thrownBy<SurehandException.Denied> { session.eval("1") }
    check(session.eval("1").verify.risk?.approved == true)
    session.shutdown()
}

fun main() = runBlocking {
    val session = Session(Config(browserArgs = OFFLINE))
    session.goto(PAGE)
    resultsAreTyped(session)
    errorsAreTyped(session)

    val events = session.events()
    val click = launch { session.click("Start", expectText = "Never", timeoutMs = 600_000) }
    events.nextOf<Event.Console>()
    click.cancelAndJoin()
    check(events.nextOf<Event.Call>().data.error?.code == ErrorCode.CANCELLED)

    session.shutdown()
    thrownBy<SurehandException.Closed> { session.tabs() }
    aPersonApproves()
    println("The Kotlin checks passed.")
}
