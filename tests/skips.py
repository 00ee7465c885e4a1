"""A pytest plugin: in CI a skipped test fails, so that a missing program cannot switch tests off unseen."""

import os

import pytest

NO_DATA = "set EDUCE_DATA to the folder of public data files"

ALLOWED = {
    NO_DATA: "the files are other people's, and are not in the repository",
}
"""The reasons for which a test may be skipped in CI, each with why it cannot run there."""


def _fail_if_skipped(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if reason not in ALLOWED:
            report.outcome = "failed"
            report.longrepr = (
                f"skipped in CI: {reason}\n"
                "Install what the test needs in .ci/packages or pyproject.toml, or list the reason in tests/skips.py"
            )
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))
