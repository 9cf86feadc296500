import re

import pytest
import surehand

CYCLE = {"css": "a"}
CYCLE["within"] = CYCLE


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s: s.click(7), TypeError, "click(): `target` must be a str or a dict, not int"),
        (lambda s: s.click(None), TypeError, "`target` must be a str or a dict, not NoneType"),
        (lambda s: s.click("a", expectText="b"), TypeError, "expectText"),
        (lambda s: s.click({"testId": "a"}), TypeError, "`target.testId` is not known"),
        (lambda s: s.click({"css": "a", "text": "b"}), ValueError, "in `target`"),
        (lambda s: s.click({"x": float("nan"), "y": 1}), ValueError, "`target.x` must be finite"),
        (lambda s: s.click(CYCLE), ValueError, "nested too deeply"),
        (lambda s: s.click("a", timeout_ms=True), TypeError, "`timeout_ms` must be an int, not bool"),
        (lambda s: s.click("a", timeout_ms=-1), ValueError, "`timeout_ms` must be from 0"),
        (lambda s: s.click("a", dialog="yes"), ValueError, "`dialog` must be one of 'accept', 'dismiss'"),
        (lambda s: s.fill("PIN", 4711), TypeError, "`text` must be a str, not int"),
        (lambda s: s.fill("Name", "\ud83d"), ValueError, "`text` holds half of a surrogate pair"),
        (lambda s: s.fill_form([{"text": "a"}]), TypeError, "`fields[0].target` must be"),
        (lambda s: s.tools("gemini"), ValueError, "`format` must be one of"),
        (lambda s: s.on("click", print), ValueError, "`event` must be one of"),
        (lambda s: s.on("call", None), TypeError, "`handler` must be callable"),
        (lambda _: surehand.Session(browser_args="--flag"), TypeError, "Session(): `browser_args` must be a list"),
    ],
)
def test_a_wrong_argument_is_named_and_not_quoted(call, error, message):
    session = surehand.Session()
    with pytest.raises(error, match=re.escape(message)) as raised:
        call(session)
    assert "4711" not in str(raised.value)
    assert session.status().data.browser is None


def test_a_browser_that_is_not_there_is_a_typed_error(tmp_path):
    with pytest.raises(surehand.BrowserNotFoundError, match="nowhere"), surehand.Session(browser=tmp_path / "nowhere"):
        pass


def test_a_closed_session_raises_and_may_be_closed_again():
    session = surehand.Session()
    session.close()
    session.close()
    for call in (session.status, session.start, lambda: session.call("status")):
        with pytest.raises(surehand.ClosedError):
            call()


def test_a_panic_is_an_exception_and_the_session_lives_on(session):
    with pytest.raises(surehand.InternalError):
        session._run(session._engine.panic())
    assert session.click("Save")
