"""The training loop. It resumes after a kill, and writes the checkpoint only when it is done."""

import ctypes
import hashlib
import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import DistributedDataParallelKwargs
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import write_atomically
from lmm3dp_core.progress_bar import tracked
from lmm3dp_learning.augmentation import augment
from lmm3dp_learning.dataset import KeyframeDataset
from lmm3dp_learning.losses import losses
from lmm3dp_learning.network import JointNetwork
from lmm3dp_learning.optimizers import make_optimizers
from lmm3dp_learning.recipe import Recipe
from lmm3dp_perception.encoders import default_device, fast_dtype
from lmm3dp_perception.weights import POLICY_FILE, Weights
from lmm3dp_perception.workers import WORKERS, Mapper, pair_of_workers

_SAVE_EVERY, _LOG_EVERY = 200, 20
_WARM_UP = 0.01


def make_accelerator() -> Accelerator:
    mixed = fast_dtype(default_device()) == torch.bfloat16
    # An ablation leaves a branch of the network unused.
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(mixed_precision="bf16" if mixed else "no", kwargs_handlers=[unused])


class Trainer:
    def __init__(self, dataset: KeyframeDataset, recipe: Recipe, accelerator: Accelerator) -> None:
        self._dataset, self._recipe, self._accelerator = dataset, recipe, accelerator
        _keep_freed_memory()
        torch.manual_seed(recipe.seed)
        self.network = JointNetwork(recipe).to(accelerator.device)
        self.network.policy.text_mean.copy_(dataset.text_mean())
        if dataset.has_long_sentences():
            self.network.accept_long_sentences()
        self._parallel = accelerator.prepare(self.network)
        # Each worker takes half of the batch. The sum of two gradients is the same in either order.
        alone = accelerator.device.type == "cpu" and accelerator.num_processes == 1
        self._workers = pair_of_workers() if alone and recipe.batch_size >= WORKERS else None
        self._map: Mapper = self._workers.map if self._workers else map
        self.optimizers = make_optimizers(self.network, recipe, self._map)
        self._seeding = Lock()

    def step(self, number: int) -> dict[str, float]:
        """Randomness and learning rate follow from `number`, so a resumed run is the same."""
        recipe, accelerator = self._recipe, self._accelerator
        progress = (number + 0.5) / recipe.steps
        rate = recipe.learning_rate * min(progress / _WARM_UP, 1 - progress)

        size = max(1, recipe.batch_size // accelerator.num_processes)
        self.network.zero_grad()
        learn = partial(self._learn, number, size)
        if self._workers:
            halves = size // 2, size - size // 2
            parts = list(self._map(learn, range(WORKERS), halves))
        else:
            parts = [learn(accelerator.process_index, size)]
        # A worker clips, as threads that this one started would go on spinning beside them.
        (norm,) = self._map(accelerator.clip_grad_norm_, [self.network.parameters()], [5.0])
        if not norm.isfinite():
            raise Lmm3dpError(
                ErrorCode.INTERNAL, f"Training diverged at step {number}; lower `learning_rate`."
            )
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
        totals = torch.stack([torch.stack(list(terms.values())) for terms in parts]).sum(0)
        return dict(zip(parts[0], totals.tolist(), strict=True))

    def _learn(self, number: int, whole: int, part: int, size: int) -> dict[str, Tensor]:
        """Adds the gradient of `size` samples of a batch of `whole`, and gives their losses."""
        recipe, device = self._recipe, self._accelerator.device
        rng = np.random.default_rng((recipe.seed, number, part))
        augmenting, guiding = rng.integers(2**63, size=2).tolist()
        batch = self._dataset.draw(size, rng).to(device)
        with self._seeding:
            torch.manual_seed(augmenting)
            batch = augment(
                batch,
                recipe.augmentation,
                recipe.field.around_target,
                recipe.policy.from_first_look,
            )
        prediction, points = self._parallel(batch, torch.Generator(device).manual_seed(guiding))
        terms = losses(prediction, points, batch.labels, recipe.policy)
        terms = {name: term * (size / whole) for name, term in terms.items()}
        self._accelerator.backward(sum(terms.values()))
        return {name: term.detach() for name, term in terms.items()}


def train_policy(
    cached: list[Path],
    recipe: Recipe,
    checkpoint: Path,
    accelerator: Accelerator,
    start_from: Path | None = None,
    new: Collection[Path] = (),
) -> None:
    """Curves for TensorBoard, and the state to resume from, go in the checkpoint's `training/`."""
    trainer = Trainer(KeyframeDataset(cached, recipe, new), recipe, accelerator)
    inputs = [repr(recipe), *(path.name for path in cached)]
    if start_from:
        weights = Weights(start_from / POLICY_FILE)
        trainer.network.load(weights)
        inputs.append(weights.digest)
    folder = checkpoint / "training" / hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]
    state_file, first = folder / "state.pt", 0
    if state_file.exists():
        state = torch.load(state_file, accelerator.device, weights_only=True)
        trainer.network.load_state_dict(state["network"])
        for optimizer, saved in zip(trainer.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        first = state["step"]
    if not accelerator.is_main_process:
        for number in range(first, recipe.steps):
            trainer.step(number)
        return

    title = f"Training from step {first}" if first else "Training"
    with _kept_in(folder), SummaryWriter(str(folder), purge_step=first, flush_secs=20) as curves:
        for number in tracked(range(first, recipe.steps), title, recipe.steps - first):
            terms = trainer.step(number)
            if number % _LOG_EVERY == 0:
                for term, value in terms.items():
                    curves.add_scalar(f"loss/{term}", value, number)
            if (number + 1) % _SAVE_EVERY == 0:
                _save_state(trainer, number + 1, state_file)
    trainer.network.save(checkpoint)
    state_file.unlink(missing_ok=True)


@contextmanager
def _kept_in(folder: Path) -> Iterator[None]:
    resumes = "No checkpoint has changed, and the same command goes on from the last saved step."
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"Training in {folder} was interrupted. {resumes}")
        raise
    except OSError as error:
        problem = f"Cannot write in {folder}: {error.strerror}. {resumes}"
        raise Lmm3dpError(ErrorCode.BAD_FILE, problem) from error


def _save_state(trainer: Trainer, step: int, path: Path) -> None:
    state = {
        "network": trainer.network.state_dict(),
        "optimizers": [optimizer.state_dict() for optimizer in trainer.optimizers],
        "step": step,
    }
    buffer = io.BytesIO()
    torch.save(state, buffer)
    write_atomically(path, buffer.getvalue())


def _keep_freed_memory() -> None:
    """Else glibc hands large blocks back to the kernel, and every step faults them in again."""
    trim_threshold, max_mappings = -1, -4
    ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
    ctypes.CDLL(None).mallopt(max_mappings, 0)
