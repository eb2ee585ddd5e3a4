"""`training.run` in processes of its own, since a process can set its devices up only once."""

import json
import multiprocessing
import os
import signal
import socket
from contextlib import ExitStack

# Children are forked from one server, which alone pays for the imports.
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "training.fit",
        "keras_hub.models",
        "tensorflow_text",
        "official.common.distribute_utils",
        "sklearn.metrics",
        "matplotlib.figure",
    ]
)
_PATIENCE = 600


def run_alone(home, arguments, die_at=None):
    """Run in the directory `home`; return the exit status and all output."""
    return _run_all([(home, arguments, None, die_at)])[0]


def run_workers(homes, arguments, die_at=(None, None), extra=((), ())):
    """Run two workers on loopback, each in its own directory, as on two machines."""
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in homes]
        cluster = {"worker": [f"127.0.0.1:{one.getsockname()[1]}" for one in sockets]}
    jobs = []
    for index, home in enumerate(homes):
        config = {"cluster": cluster, "task": {"type": "worker", "index": index}}
        jobs.append((home, [*arguments, *extra[index]], config, die_at[index]))
    return _run_all(jobs)


def _run_all(jobs):
    processes = [_CONTEXT.Process(target=_child, args=job) for job in jobs]
    for process in processes:
        process.start()
    try:
        for process in processes:
            process.join(_PATIENCE)
    finally:
        for process in processes:
            process.kill()
    logs = [job[0].with_suffix(".log").read_text() for job in jobs]
    return [(process.exitcode, log) for process, log in zip(processes, logs, strict=True)]


def _child(home, arguments, config, die_at):
    from sentex_tf.commands import run_command
    from training import monitor, progress, run, trainer

    home.mkdir(exist_ok=True)
    os.chdir(home)
    log = os.open(home.with_suffix(".log"), os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.environ["TF_CONFIG"] = json.dumps(config or {})
    trainer.CHECKPOINT_SECONDS = -1
    monitor.PROBE = ("We use data.",)
    advance, steps = progress.StepDisplay.advance, []

    def advance_or_die(*given):
        steps.append(advance(*given))
        if len(steps) == die_at:
            os.kill(os.getpid(), signal.SIGKILL)

    progress.StepDisplay.advance = advance_or_die
    raise SystemExit(run_command(lambda: run.main(list(map(str, arguments)))))
