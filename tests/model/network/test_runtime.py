import pytest
import torch

from model.network import runtime


@pytest.fixture
def old_card(monkeypatch):
    def refuse(*sizes, device):
        raise RuntimeError(
            "CUDA error: no kernel image is available for execution on the device\nSearch for..."
        )

    monkeypatch.setattr(runtime, "_may_have_gpu", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.nn, "LSTM", refuse)
    runtime._usable_gpu.cache_clear()
    yield
    runtime._usable_gpu.cache_clear()


def test_a_card_that_torch_cannot_use_gives_the_cpu_and_one_note(old_card, caplog):
    assert runtime.choose_device(None) == runtime.choose_device("auto") == "cpu"
    [note] = caplog.messages
    assert "no kernel image" in note
    assert "too old" in note


def test_asking_for_the_cpu_gives_no_note(old_card, caplog):
    assert runtime.choose_device("cpu") == "cpu"
    assert not caplog.messages
