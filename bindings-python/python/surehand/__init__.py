"""Hands for AI agents in a real browser, and proof that each action worked.

```python
with surehand.Session() as session:
    session.goto("http://localhost:8000/admin/")
    outcome = session.click("Log in", expect_text="Site administration")
    print(outcome.verify)
```
"""

from . import _native, errors, types
from ._async_session import AsyncSession
from ._outcome import Outcome
from ._session import Session
from .errors import *  # noqa: F403
from .types import *  # noqa: F403

__version__ = _native.VERSION
__all__ = ["AsyncSession", "Outcome", "Session"]
__all__ += errors.__all__
__all__ += types.__all__
