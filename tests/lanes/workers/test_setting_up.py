import subprocess
import sys

import pytest
from django.urls import reverse

from lanes.audit.job import Checker
from lanes.workers import broker
from lanes.workers.config import KEY, URL, Config
from lanes.workers.placement import the_pool, why_checks_stay
from lanes.workspace.environment import free_port
from lanes.workspace.errors import WorkspaceError
from tests.support.programs import need

WITHOUT_A_BROKER = """
import sys
from sentinel_web.boot import open_database
open_database()
import sentinel_web.urls, lanes.templatetags.workers
from lanes.engine.due import due_jobs
from lanes.models import Project
list(due_jobs()), Project.objects.get().checker()
print({"celery", "kombu", "redis"} & set(sys.modules))
"""


def test_with_no_broker_checks_run_here_and_nothing_is_imported(shop, commands, person):
    command = [sys.executable, "-c", WITHOUT_A_BROKER]
    done = subprocess.run(command, env=commands.variables, capture_output=True, text=True)

    assert done.stdout == "set()\n", done.stderr
    assert type(shop.project.checker()) is Checker
    assert "sentinel worker --name" in person.get(reverse("workers")).text


@pytest.mark.parametrize(
    "url",
    ["", "host:6379", "amqp://host", "redis://:se/cret@host", "redis://host/zero", "redis://["],
)
def test_a_bad_address_is_named_but_not_repeated(url, monkeypatch):
    monkeypatch.setenv(URL, url)
    with pytest.raises(WorkspaceError, match=f"Set {URL}") as refusal:
        Config.from_environment()
    assert "cret" not in str(refusal.value)


def test_values_are_taken_as_people_paste_them(monkeypatch):
    monkeypatch.setenv(URL, " valkeys://user:secret@host:1/2\r\n")
    monkeypatch.setenv(KEY, "key\n")

    config = Config.from_environment()

    assert config == Config("rediss://user:secret@host:1/2", "key")
    assert config.address == "rediss://host:1/2"
    assert "guessed" in config.warning


def test_a_missing_key_is_named_on_the_pages(shop, person, monkeypatch):
    monkeypatch.setenv(URL, "redis://127.0.0.1")
    for page in ("workers", "needs-you"):
        assert f"Set {KEY}" in person.get(reverse(page)).text


def test_two_workers_cannot_share_a_home(farm):
    second = farm.launch("copy", SENTINEL_HOME=str(farm.workers["ash"].home))

    assert second.process.wait(60) == 2
    assert "Another worker uses" in second.said()


def test_a_project_that_borrows_from_the_checkout_stays_here(farm, shop):
    assert why_checks_stay(shop.project) == ""
    shop.set(setup_command='test -d "$SENTINEL_PROJECT"')

    assert "$SENTINEL_PROJECT" in why_checks_stay(shop.project)
    assert shop.run("true").worker == ""


def test_the_tab_lists_workers_and_keeps_the_password_out(farm, shop, person):
    page = person.get(reverse("workers")).text

    assert "<strong>ash</strong>" in page and "<strong>birch</strong>" in page
    assert "Checks run on workers" in page and farm.password not in page


def test_a_worker_of_another_version_gets_no_job(farm, monkeypatch):
    monkeypatch.setattr(broker, "VERSION", "0")
    roster = the_pool().broker.roster()

    assert (roster.workers, sorted(roster.mismatched)) == ((), ["ash", "birch"])


def test_tls_works_and_checks_the_certificate(own_farm, shop, monkeypatch, tmp_path):
    certificate, key, port = tmp_path / "certificate.pem", tmp_path / "key.pem", free_port()
    making = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([need("openssl"), *making.split(), *files], check=True, capture_output=True)
    own_farm.stop_redis()
    tls = ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    own_farm.start_redis("--tls-port", port, *tls)
    url = f"rediss://:{own_farm.password}@127.0.0.1:{port}/0"
    untrusting = broker.Broker(Config(url, own_farm.key))
    assert "certificate" in untrusting.roster().trouble
    with pytest.raises(broker.UNREACHABLE, match="certificate"):
        untrusting.celery.connection_for_write().ensure_connection(max_retries=0)

    trusted = f"{url}?ssl_ca_certs={certificate}"
    monkeypatch.setenv(URL, trusted)
    own_farm.launch("ash", SENTINEL_BROKER_URL=trusted).wait_until_ready()

    assert shop.run("true").worker == "ash"
