"""The nodes' objects, wired to a simulated world by direct calls."""

from lmm3dp_core.settings import Settings
from lmm3dp_executor.executor import Executor
from lmm3dp_executor.factory import make_motion_planner
from lmm3dp_sim.direct import DirectArm, DirectGripper
from lmm3dp_sim.world import World


def direct_executor(settings: Settings, world: World, motion_planner: str = "builtin") -> Executor:
    planner = make_motion_planner(motion_planner, settings)
    return Executor(settings, DirectArm(world), DirectGripper(world), planner)
