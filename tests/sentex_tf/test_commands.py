import logging
import subprocess
import sys

import pytest

from sentex_tf.commands import run_command
from sentex_tf.errors import ModelError, UsageError


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (UsageError("Choose one."), 2, "error: Choose one.\n"),
        (ModelError("No model\nin \x1b[2Jhere."), 1, "error: No model in \ufffd[2Jhere.\n"),
        (PermissionError(13, "Permission denied", "a"), 1, "error: a: Permission denied.\n"),
        (KeyboardInterrupt(), 130, "Interrupted.\n"),
    ],
)
def test_an_expected_failure_is_one_line_and_a_status(capsys, error, status, message):
    def main():
        raise error

    assert run_command(main) == status
    assert capsys.readouterr() == ("", message)


def test_a_bug_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError):
        run_command(lambda: 1 // 0)


def test_messages_go_to_standard_error_once_for_each_run(capsys):
    def main():
        logging.getLogger("training.run").info("Epoch 1")
        logging.getLogger("serving").warning("Slow")
        logging.getLogger("sentex_tf").debug("Hidden")
        return 0

    assert [run_command(main), run_command(main)] == [0, 0]
    assert capsys.readouterr() == ("", "Epoch 1\nwarning: Slow\n" * 2)


def test_a_closed_pipe_ends_the_command_quietly():
    script = (
        "import sys; from sentex_tf.commands import run_command;"
        "sys.exit(run_command(lambda: any(print(n) for n in range(10**7))))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
