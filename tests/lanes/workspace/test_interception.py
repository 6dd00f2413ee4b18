"""The supervisor's end of a seccomp filter."""

import errno
import os
import socket
import subprocess
import sys

import pytest

from lanes.workspace.doorman import borrowed
from lanes.workspace.interception import ASK, Interceptor, can_intercept

pytestmark = pytest.mark.skipif(not can_intercept(), reason="needs seccomp user notification")


def test_a_socket_is_borrowed_without_os_pidfd_open(monkeypatch):
    monkeypatch.delattr(os, "pidfd_open", raising=False)
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        borrowed(os.getpid(), listener.fileno()) as copy,
    ):
        assert copy.getsockname() == listener.getsockname()


class FailingInterceptor(Interceptor):
    rules = dict.fromkeys(["accept", "accept4"], (ASK,))

    def judge(self, call):
        raise AttributeError


def test_a_call_fails_instead_of_blocking_after_an_exception():
    interceptor = FailingInterceptor()
    code = "import socket; socket.create_server(('127.0.0.1', 0)).accept()"
    with subprocess.Popen(
        [sys.executable, "-c", code], preexec_fn=interceptor.enlist, stderr=subprocess.PIPE
    ) as child:
        try:
            with pytest.raises(AttributeError):
                interceptor.attend()
            assert f"[Errno {errno.ENOSYS}]" in child.communicate(timeout=20)[1].decode()
        finally:
            child.kill()
