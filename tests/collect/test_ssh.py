import os
import subprocess
import time

import psutil
import pytest
from pydantic import ValidationError

from onrecord.knowledge.errors import OnrecordError
from onrecord.knowledge.settings import Settings
from onrecord.knowledge.settings.hosts import HostSettings
from onrecord.pipelines.collect.ssh import Ssh, UnreachableError


def ssh(config, **limits):
    return Ssh("db1", HostSettings(ssh_config=config, **limits))


def gone(mark):
    for _ in range(200):
        if not any(mark in (process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"])):
            return True
        time.sleep(0.05)
    return False


def test_a_script_arrives_as_it_is_and_its_output_comes_without_the_logins(server):
    script = "cat; printf '%s' \"it's\" '$HOME !x' {a,b}\necho oops >&2; exit 255"
    assert ssh(server.config()).run(script) == (255, b"it's$HOME !xab", b"oops\n")


@pytest.mark.parametrize(
    ("script", "limits", "said"),
    [
        ("sleep {0} & timeout {0} sleep {0}", {"timeout": 2}, "did not end in 2 s|no answer in 2 s"),
        ("sleep {0} & yes {0} >&2", {"max_bytes": 1000}, "more than 1,000 bytes"),
        ("sleep {0} & echo 1234", {"max_bytes": 4}, "more than 4 bytes"),
    ],
)
def test_limits_leave_no_process_on_either_side(server, script, limits, said):
    mark = f"600.{os.getpid()}"
    with pytest.raises(OnrecordError, match=said):
        ssh(server.config(), **limits).run(script.format(mark))
    assert gone(mark)
    assert not [child for child in psutil.Process().children() if child.name() == "ssh"]


def test_lax_settings_weaken_nothing(server):
    lax = "StrictHostKeyChecking no\nNoHostAuthenticationForLocalhost yes\nForwardAgent yes\nLocalForward 1 a:1"
    server.trust("user_key", "another")
    for known, said in (("none_yet", "host key is not known"), ("another", "host key has CHANGED")):
        with pytest.raises(UnreachableError, match=said):
            ssh(server.config("lax", known, more=lax)).run("uptime")
    assert not (server.folder / "none_yet").exists()
    used = subprocess.run(ssh(server.folder / "lax")._command("-G"), capture_output=True, text=True).stdout
    assert "forwardagent no" in used
    assert "localforward" not in used


def test_a_refused_login_and_missing_settings_are_explained(server):
    with pytest.raises(UnreachableError, match="refused the login"):
        ssh(server.config("stranger", key="host_key")).run("uptime")
    with pytest.raises(OnrecordError, match="cannot read its settings"):
        assert ssh(server.folder / "missing").target


@pytest.mark.parametrize(
    "hosts",
    [
        {"-oProxyCommand=x": {}},
        {"a": {"address": "-F"}},
        {"a": {"address": "a;b"}},
        {"a": {"user": "-x"}},
        {"a": {"password": "x"}},
    ],
)
def test_settings_hold_no_option_and_no_credential(hosts):
    with pytest.raises(ValidationError):
        Settings.model_validate({"hosts": hosts})
