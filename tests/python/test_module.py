import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch  # noqa: F401 (it loads the system's C++ library first, as a user's script may)

import stepcast

GPT2 = Path(__file__).parents[2] / "examples/transformers/gpt2.json"


def test_a_report_is_the_commands_json(script):
    script.recording = GPT2
    flags = ["--gpu=h200", "--set=batch=4", "--set=recompute=true", "--what-if=fuse", "--tokens=1B"]
    report = stepcast.predict(
        GPT2, gpu="h200", set={"batch": 4, "recompute": True}, what_if=["fuse"], tokens=1e9
    )
    assert report == script.predict(*flags)
    assert report.step_us == report["step_us"] and report.kernels[0]["predicted_us"] > 0
    assert "ms a step on the H200" in repr(report)
    with pytest.raises(AttributeError, match="no cost; it has .*days"):
        _ = report.cost


def test_the_command_ends_quietly_if_its_reader_has_gone():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", "from stepcast._command import main; main()", "gpus"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_bad_input_raises_an_error_that_names_it(tmp_path):
    with pytest.raises(stepcast.InputError, match="--set batch=0"):
        stepcast.predict(GPT2, set={"batch": 0})
    (tmp_path / "broken.yaml").write_text("batch: [1")
    with pytest.raises(ValueError, match="broken.yaml:"):
        stepcast.predict(tmp_path / "broken.yaml")
