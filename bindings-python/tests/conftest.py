import pytest
import surehand
from support import BROWSER_ARGS, PAGE


@pytest.fixture(scope="session")
def shared_session():
    with surehand.Session(browser_args=BROWSER_ARGS) as session:
        yield session


@pytest.fixture
def session(shared_session):
    shared_session.goto(PAGE)
    return shared_session
