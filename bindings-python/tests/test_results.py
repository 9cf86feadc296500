import pickle

import pytest
import surehand
from IPython.core.formatters import DisplayFormatter
from support import BROWSER_ARGS, PAGE


def test_an_outcome_is_typed_and_reads_well(session):
    outcome = session.click("Save", expect_text="Saved")

    assert outcome and outcome.data is None
    assert outcome.verify.expectations == [surehand.Expectation(kind="text", wanted="Saved", met=True)]
    assert str(outcome.verify).startswith('verified: "Saved" shows')
    assert repr(outcome).startswith("Outcome(ok=True, data=None, verify=Verify(verdict='verified', reason=")
    assert outcome.verify.downloads == [] and "downloads" not in repr(outcome)


def test_an_outcome_that_is_not_ok_is_raised_unless_strict_is_off(session):
    with pytest.raises(surehand.NotOkError, match="^no_effect: ") as raised:
        session.click("Dead")
    assert (raised.value.code, raised.value.verify.verdict) == ("not_ok", "no_effect")

    assert not session.click("Dead", strict=False)


def test_without_strict_a_call_that_was_not_carried_out_still_raises():
    with surehand.Session(browser_args=BROWSER_ARGS, strict=False) as session:
        session.goto(PAGE)
        assert session.click("Dead").verify.verdict == "no_effect"
        with pytest.raises(surehand.NotOkError):
            session.click("Dead", strict=True)
        with pytest.raises(surehand.NotFoundError):
            session.click("Nothing like it", timeout_ms=200)


def test_an_error_has_its_class_hint_and_verify_block_and_crosses_processes(session):
    with pytest.raises(surehand.SurehandError) as raised:
        session.switch_tab("t99")

    error = pickle.loads(pickle.dumps(raised.value))
    assert type(error) is surehand.NotFoundError
    assert (error.code, error.verify.verdict) == ("not_found", "not_done")
    assert error.hint in str(error) and "t99" in str(error)


def test_a_timeout_is_also_pythons_own_and_keeps_its_message(session):
    with pytest.raises(TimeoutError, match="^unsettled: the script") as raised:
        session.eval("new Promise(() => {})", timeout_ms=100)
    assert pickle.loads(pickle.dumps(raised.value)).verify == raised.value.verify


def test_a_wait_that_runs_out_is_a_timeout(session):
    with pytest.raises(TimeoutError, match='^failed: "Never" does not show'):
        session.wait_for(text="Never", timeout_ms=100)


def test_a_job_that_stops_part_way_says_what_landed(session):
    with pytest.raises(surehand.SurehandError) as raised:
        session.fill_form([{"target": "Name", "text": "Ada"}], submit="Dead")
    assert [step.verdict for step in raised.value.outcome.data.steps] == ["verified", "no_effect"]


def test_users_data_keeps_its_keys_and_nulls(session):
    value = session.eval("({ camelKey: null, snake_key: { elapsed_ms: [1] } })").data.value
    assert value == {"camelKey": None, "snake_key": {"elapsed_ms": [1]}}
    assert session.eval("undefined").data.value is None


def test_a_screenshot_is_saved_and_shown_in_a_notebook(session, tmp_path):
    outcome = session.screenshot()

    outcome.data.save(tmp_path / "page.png")
    assert (tmp_path / "page.png").read_bytes().startswith(b"\x89PNG")
    for value in (outcome, outcome.data):
        shown, _ = DisplayFormatter().format(value)
        assert shown["image/png"].startswith("iVBOR") and len(shown["text/plain"]) < 1000
    assert list(DisplayFormatter().format(session.tabs())[0]) == ["text/plain"]
