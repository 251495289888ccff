"""The message for a failed group of workers, which goes by the types of their exceptions."""

import pickle

import pytest
import torch
from pyarrow import fs
from ray.exceptions import ActorDiedError, OutOfMemoryError
from ray.train import ControllerError, WorkerGroupError
from ray.train.v2._internal.exceptions import WorkerHealthCheckFailedError

from sandarbha import UserError
from sandarbha.runtime.trials import run_trials
from sandarbha.runtime.workers import RunStorage, WorkerGroup, explain_failure, run_workers, summarise_error

OUT_OF_MEMORY = "A worker ran out of memory. Lower training.micro_batch_tokens"


def cuda_error(code):
    error = torch.AcceleratorError("CUDA error")
    error.error_code = code
    return error


def death(cause):
    """Wrap the reason for a worker's death as Ray Train does."""
    return WorkerHealthCheckFailedError("A worker health check failed.", cause)


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (torch.OutOfMemoryError("Tried to allocate 2 GiB"), OUT_OF_MEMORY),
        (cuda_error(2), OUT_OF_MEMORY),
        (MemoryError(), OUT_OF_MEMORY),
        (death(OutOfMemoryError("The node is running low on memory.")), OUT_OF_MEMORY),
        (UserError("a.csv: is gone."), "a.csv: is gone."),
        (cuda_error(710), "A worker failed 4 times (The last line). Run the command again to resume."),
        (death(ActorDiedError()), "A worker failed 4 times"),
        (KeyError("out of memory"), "A worker failed 4 times"),
        (ValueError("sandarbha.errors.UserError: quoted"), "A worker failed 4 times"),
    ],
)
def test_a_failure_is_explained_by_its_type_and_not_its_words(failure, message):
    error = WorkerGroupError("Traceback\nThe last line\n", {0: RuntimeError("Connection closed by peer"), 1: failure})
    assert str(explain_failure(pickle.loads(pickle.dumps(error)), attempts=4)).startswith(message)


def test_a_failure_of_rays_controller_gets_the_general_message():
    assert str(explain_failure(ControllerError(OSError("No space")), 1)).startswith(
        "A worker failed 1 times (No space)"
    )


@pytest.mark.slow
@pytest.mark.usefixtures("shared_ray")
@pytest.mark.parametrize(
    ("failure", "message"), [(torch.OutOfMemoryError("Full"), OUT_OF_MEMORY), (UserError("Is gone."), "Is gone.")]
)
def test_a_real_workers_failure_keeps_its_type_through_the_restarts(tmp_path, failure, message):
    def fail(worker):
        with (tmp_path / "attempts").open("a") as attempts:
            attempts.write("x")
        raise failure

    storage = RunStorage(fs.LocalFileSystem(), str(tmp_path), "run")
    with pytest.raises(UserError) as caught:
        run_workers(fail, WorkerGroup(1, 1, False, 1), storage, keep=1, restarts=1, is_trial=False)
    assert str(caught.value).startswith(message) and (tmp_path / "attempts").read_text() == "xx"


@pytest.mark.slow
@pytest.mark.usefixtures("shared_ray")
def test_a_crashed_trial_gives_back_the_exception_that_it_raised(tmp_path):
    def fail_if_second(index):
        if index == 1:
            raise UserError("Is gone.")

    storage = RunStorage(fs.LocalFileSystem(), str(tmp_path), "sweep")
    (error,) = run_trials(fail_if_second, ["a", "a"], storage, at_once=2, grace_evaluations=1, on_weak=print)
    assert type(error) is UserError and summarise_error(error) == "sandarbha.errors.UserError: Is gone."
