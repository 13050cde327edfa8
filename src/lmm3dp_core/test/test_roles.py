import os
import subprocess
import sys
from contextlib import contextmanager
from queue import Queue

import pytest

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.roles import check_vacant, reserved, take_role, when_vacated

HOLDER = """
import sys
from lmm3dp_core.roles import take_role
with take_role(sys.argv[1]):
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def role(request):
    return f"{request.node.name[-20:]} {os.getpid()}"


@contextmanager
def held_elsewhere(role):
    command = [sys.executable, "-c", HOLDER, role]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield holder


def test_a_role_is_refused_while_it_is_held_on_the_same_domain(role, monkeypatch):
    monkeypatch.delenv("ROS_DOMAIN_ID", raising=False)
    with held_elsewhere(role) as holder:
        monkeypatch.setenv("ROS_DOMAIN_ID", "7")
        check_vacant([role])
        monkeypatch.setenv("ROS_DOMAIN_ID", "0")
        with pytest.raises(Lmm3dpError, match=r"BUSY: .* domain 0, .* ROS_DOMAIN_ID"):
            check_vacant([f"other {role}", role])
        holder.kill()
    take_role(role).close()


def test_a_reservation_keeps_out_another_starter_and_lets_the_holder_in(role):
    with reserved([role]):
        with pytest.raises(Lmm3dpError, match="BUSY"):
            check_vacant([role])
        take_role(role).close()
    check_vacant([role])


def test_the_death_of_each_holder_is_told_and_nothing_else(role):
    deaths = Queue()
    when_vacated(role, lambda: deaths.put(None))
    for _ in range(2):
        with held_elsewhere(role) as holder:
            with pytest.raises(subprocess.TimeoutExpired):
                holder.wait(1)
            assert deaths.empty()
            holder.kill()
            deaths.get(timeout=60)
