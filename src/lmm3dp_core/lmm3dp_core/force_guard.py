"""When the external force says that a move must stop."""

import numpy as np

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array

_WAY_OUT = 0.5  # radians of any joint, in which a planned move must have left a singularity


class ForceGuard:
    """For one move. Contact is a change of the force, as a vector, by more than `stop_force`.

    Near a singularity libfranka reports exact zeros. The arm is then numb, and must stop, except
    that a `planned` move, whose path the cameras have seen to be clear, may lead out.
    """

    def __init__(self, stop_force: float, planned: bool = False) -> None:
        self._stop_force, self._may_lead_out = stop_force, planned
        self._at_start: Array | None = None
        self._numb_since: Array | None = None  # the joints, if it began so
        self.touched = self.numb = False

    @property
    def tripped(self) -> bool:
        return self.touched or self.numb

    def note(self, force: Array, joints: Array) -> None:
        if not force.any():
            self.numb |= not self._leads_out(joints)
        elif self._at_start is None:
            self._at_start = force.copy()
        else:
            self.touched |= self._change(self._at_start, force) > self._stop_force

    def raise_if_numb(self) -> None:
        if self.numb:
            raise Lmm3dpError(
                ErrorCode.UNREACHABLE,
                "The arm reports no force, as near a singularity, so it would not feel a contact "
                "and has stopped. Move the target nearer; a planned move, such as the way home, "
                "leads out. If the driver never reports a force, correct `wrench_topic`.",
            )

    def _leads_out(self, joints: Array) -> bool:
        if self._may_lead_out and self._at_start is None and self._numb_since is None:
            self._numb_since = joints.copy()
        return self._numb_since is not None and np.abs(joints - self._numb_since).max() < _WAY_OUT

    def _change(self, at_start: Array, force: Array) -> float:
        """To back off from a hard press is no contact: a large force may shrink to a small one."""
        size = np.linalg.norm(at_start)
        share = np.clip(force @ at_start / size**2, min(self._stop_force / 2 / size, 1), 1)
        return float(np.linalg.norm(force - share * at_start))


def fingers_pushed(stop_force: float) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.GRASP_MISSED,
        f"The closing fingers pushed the arm with over {stop_force:g} N, and have opened again. "
        "Centre the hand on what it is to grasp.",
    )
