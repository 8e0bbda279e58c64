import os

import pytest

import relucc
from relucc import bits, fixed


def _forbid_skip(report):
    if report.skipped and os.environ.get("RELUCC_REQUIRE_ALL"):
        report.outcome = "failed"
        report.longrepr = f"RELUCC_REQUIRE_ALL forbids this skip: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


@pytest.fixture(scope="session")
def adder():
    @relucc.circuit(a=bits(8), b=bits(8))
    def add(a, b):
        return {"sum": a + b, "less": a < b}

    return add


@pytest.fixture(scope="session")
def adder_net(adder):
    return relucc.compile(adder)


@pytest.fixture(scope="session")
def polynomial():
    @relucc.circuit(x=fixed(3), y=fixed(3))
    def polynomial(x, y):
        return {"z": relucc.gates.min(x * y + 0.375, -x), "x": x}

    return polynomial
