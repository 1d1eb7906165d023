"""vidrec's tests. They make their own media from samples/, and keep their traffic on loopback."""

import pytest

pytest.register_assert_rewrite("tests.helpers")
