"""Faults on real processes: MariaDB, Redis, a web server and a worker with one process."""

import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
import redis
from celery import Celery

from tests.stack import wait_until
from trees.models.job import MAX_ATTEMPTS

needs_prlimit = pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux")


@contextmanager
def no_room(process, n_bytes):
    """The kernel refuses the process any file above this size. Unlike a small mount, it needs no root."""
    original = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (n_bytes, original[1]))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, original)


def has_died(process):
    """Celery clears a dead process away only while it has a broker."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_run_survives_the_death_of_its_process(team):
    run, process = team.held_run()
    process.kill()

    team.assert_done_once(run, attempts=2)


def test_a_held_run_keeps_its_lease_and_then_passes_from_a_killed_worker_to_another(team):
    run, _ = team.held_run()
    other = team.stack.add_worker()
    wait_until(lambda: len(team.sql("SELECT * FROM trees_worker")) == 2)
    time.sleep(4)  # longer than a lease
    assert team.row(run, "status, claims") == ("running", 1)

    team.worker.kill()
    team.worker = other

    team.assert_done_once(run, attempts=2)


def test_a_stopped_worker_hands_its_run_back_and_the_page_says_that_none_is_running(team):
    run, _ = team.held_run()

    assert team.worker.terminate() == 0

    assert "No worker is running" in team.ada.get(run).text
    assert "No worker is running" in team.ada.get(f"{run}status/").json()["stage"]
    team.worker.restart()
    team.assert_done_once(run, attempts=1)


def test_a_run_that_keeps_killing_its_process_fails(team):
    run = team.slow_run()
    for claim in range(1, MAX_ATTEMPTS + 1):
        team.process_of(run, claim).kill()

    assert team.ada.wait(run) == "failed"
    assert f"each of {MAX_ATTEMPTS} attempts" in team.ada.get(run).text


def test_a_run_is_accepted_without_redis_and_done_when_it_is_back_empty(team):
    under_way, process = team.held_run()
    with team.without_redis():
        run = team.quick_run()
        assert team.row(run, "status") == ("queued",)
    process.resume()

    team.assert_done_once(under_way, attempts=1)
    team.assert_done_once(run, attempts=1)
    team.assert_done_once(team.quick_run(), attempts=1)


def test_a_busy_process_carries_on_through_the_queue_without_redis(team):
    _, process = team.held_run()
    with team.without_redis():
        run = team.quick_run()
        process.resume()

        team.assert_done_once(run, attempts=1)
    # Although Redis never heard that the first task had ended.
    team.assert_done_once(team.quick_run(), attempts=1)


def test_cancelling_frees_a_held_process_without_redis(team):
    run, process = team.held_run()
    with team.without_redis():
        team.ada.post(f"{run}cancel/")

        wait_until(lambda: has_died(process), 15)
    team.assert_done_once(team.quick_run(), attempts=1)


def test_a_lost_message_is_made_up_for(team):
    worker = psutil.Process(team.worker.process.pid)
    broker = redis.Redis.from_url(team.stack.broker.url)
    worker.suspend()
    try:
        broker.client_kill_filter(_type="normal")  # or the worker's waiting read would take the message
        run = team.quick_run()
        broker.flushall()
    finally:
        worker.resume()

    team.assert_done_once(run, attempts=1)


def test_a_task_delivered_twice_does_its_work_once(team):
    other = team.stack.add_worker()
    wait_until(lambda: len(team.sql("SELECT * FROM trees_worker")) == 2 and other.pool)
    run = team.slow_run()
    with Celery(broker=team.stack.broker.url, set_as_current=False) as app:
        for _ in range(10):
            app.send_task("trees.tasks.perform_job", ("trees.Run", int(run.split("/")[2])))

    team.assert_done_once(run, attempts=1)
    assert other.terminate() == 0


def test_a_run_survives_a_database_that_is_away_while_pages_say_so(team):
    team.sql("SET GLOBAL innodb_flush_log_at_trx_commit = 1")  # as a real server does
    run, process = team.held_run()
    team.stack.database.stop()
    try:
        process.resume()
        page, state = team.ada.get(run, headers={"Accept": "text/html"}), team.ada.get(f"{run}status/")
        time.sleep(1)
    finally:
        team.stack.database.start()

    assert (page.status_code, state.status_code) == (503, 503)
    assert "Nothing is lost" in page.text
    wait_until(lambda: team.ada.get(run).status_code != 503, 10)
    assert team.ada.wait(run) == "done"
    team.assert_done_once(run, attempts=team.row(run, "claims")[0])


@pytest.mark.parametrize("action", ["cancel", "delete"])
def test_cancelling_a_run_or_deleting_its_dataset_frees_a_held_process(team, action):
    before, original = team.files(), team.large
    team.large = doomed = team.ada.upload(team.large_file) if action == "delete" else original
    run, process = team.held_run()
    team.large = original

    team.ada.post(f"{run}cancel/" if action == "cancel" else f"{doomed}delete/")

    team.assert_done_once(team.quick_run(), attempts=1)
    assert not process.is_running()
    assert (
        team.row(run, "status") == ("cancelled",)
        if action == "cancel"
        else team.ada.get(run).status_code == 404
    )
    assert team.files() == before


def test_a_web_server_killed_in_an_upload_leaves_no_dataset_and_no_file(team):
    before, datasets = team.files(), team.sql("SELECT id FROM trees_dataset")
    cookies = team.ada.session.cookies.get_dict()
    token = next(value for name, value in cookies.items() if "csrf" in name)
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    body += team.large_file.encode() * 10 + b"\r\n--b--\r\n"
    head = (
        f"POST /upload/ HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n"
        f"X-CSRFToken: {token}\r\nCookie: {'; '.join(map('='.join, cookies.items()))}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", int(team.stack.url.rpartition(":")[2]))) as upload:
        upload.sendall(head.encode() + body)
        leftover = wait_until(lambda: next((team.stack.home / "incoming").iterdir(), None), 30, 0.001)
        team.stack.web.restart()

    assert team.sql("SELECT id FROM trees_dataset") == datasets
    os.utime(leftover, (0, time.time() - 7200))
    wait_until(lambda: team.files() == before, 10)


@needs_prlimit
@pytest.mark.parametrize("n_bytes", [400_000, 5_000_000], ids=["held in memory", "spooled"])
def test_an_upload_to_a_full_disk_is_refused_and_leaves_nothing(team, n_bytes):
    before, datasets = team.files(), team.sql("SELECT id FROM trees_dataset")

    with no_room(psutil.Process(team.stack.web.process.pid), 300_000):
        response = team.ada.post("/upload/", files={"file": ("a.csv", team.large_file[:n_bytes])})

    assert response.status_code == 507
    assert "disk is full" in response.json()["error"]
    assert (team.files(), team.sql("SELECT id FROM trees_dataset")) == (before, datasets)


@needs_prlimit
def test_a_reading_onto_a_full_disk_fails_and_leaves_no_table(team):
    before = team.files()

    with no_room(team.worker.pool[0], 300_000):
        dataset = team.ada.upload(team.large_file, wait=False)
        assert team.ada.wait(dataset) == "failed"

    assert "disk is full" in team.ada.get(dataset).text
    assert [path for path in team.files() - before if "table" in path.name] == []


def test_a_quick_run_passes_another_users_experiments_which_then_resume(team):
    bob = team.stack.add_user("bob")
    dataset = bob.upload("plan,left\n" + "basic,yes\nplus,no\n" * 200)
    first, *others = (team.long_experiment() for _ in range(3))
    rows = "(SELECT COUNT(*) FROM trees_trial WHERE experiment_id = trees_experiment.id)"
    wait_until(lambda: team.row(first, rows)[0])

    assert bob.wait(bob.start_run(dataset, "left")) == "done"

    (so_far,) = team.row(first, rows)
    assert so_far < 900
    wait_until(lambda: team.row(first, rows)[0] > so_far)
    assert team.row(first, "attempts, claims") == (1, 2)
    for experiment in (*others, first):
        team.ada.post(f"{experiment}cancel/")


def test_the_time_limit_stops_a_held_run(team, restart_worker):
    restart_worker(CHAIDWEB_JOB_SECONDS="2")
    run, process = team.held_run()

    assert team.ada.wait(run) == "failed"
    assert "time limit of 2 seconds" in team.ada.get(run).text
    wait_until(lambda: not process.is_running(), 15)


def test_the_time_limit_holds_without_redis(team, restart_worker):
    # With an idle process Celery notices that Redis is away, and then stops its timers.
    restart_worker(CHAIDWEB_JOB_SECONDS="2", CHAIDWEB_WORKERS="2")
    run, process = team.held_run()
    with team.without_redis():
        assert team.ada.wait(run, 15) == "failed"
        wait_until(lambda: has_died(process), 15)


def test_an_experiment_of_short_rows_outlasts_the_time_limit(team, restart_worker):
    restart_worker(CHAIDWEB_JOB_SECONDS="5")
    wait_until(lambda: team.ada.wait(team.quick_run()) == "done")  # the engine has loaded
    experiment = team.long_experiment()
    team.process_of(experiment)

    time.sleep(6)

    assert team.ada.status(experiment) in ("unfinished", "done")
    team.ada.post(f"{experiment}cancel/")


def test_the_memory_limit_stops_a_run(team, restart_worker):
    restart_worker(CHAIDWEB_JOB_MEMORY_MB="50")
    run = team.slow_run()

    assert team.ada.wait(run) == "failed"
    assert "memory limit of 50 MB" in team.ada.get(run).text


def test_requests_that_arrive_together_start_one_run(team):
    with ThreadPoolExecutor(4) as pool:
        runs = set(pool.map(lambda _: team.ada.start_run(team.large, "left", max_depth=4), range(4)))

    assert len(runs) == 1
    assert team.ada.wait(runs.pop()) == "done"
