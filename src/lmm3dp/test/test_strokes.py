"""Strokes, from the take to the judge. No camera renders and no network runs."""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from threading import Event

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from lmm3dp.paths import SCENARIOS, SHIPPED_CHECKPOINT
from lmm3dp.teaching.scenes import chore_scenario
from lmm3dp.teaching.specialising import far_keyframes
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import HALF_TURN, HAND_DOWN, Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.repertoire import load_repertoire
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.stroke import StoredStroke, Stroke
from lmm3dp_evaluation.take_log import TakeLog
from lmm3dp_evaluation.wiring import direct_executor
from lmm3dp_executor.stroke_plan import StrokePlanner
from lmm3dp_learning.demonstration import Outline
from lmm3dp_learning.fit import Miss, unlearnt
from lmm3dp_learning.stroke_finding import stroke_in
from lmm3dp_learning.stroke_learning import learn_strokes, typical
from lmm3dp_learning.timeline import Timeline
from lmm3dp_policy.stroke_book import STROKES_FILE, StrokeBook
from lmm3dp_sim.chores import pressing_force
from lmm3dp_sim.scenario import Scenario, load_scenarios
from lmm3dp_sim.world import World
from stroke_bench import CELL, TABLE, found_in, move, scene, scripted_take, unsteady_take

ROBOT = RobotModel(CELL.robot)


def line(*end, seconds=2.0, hand=HAND_DOWN, **rest):
    positions = np.linspace([0, 0, 0], end, 5)
    return Stroke(np.linspace(0, seconds, 5), positions, Rotation.concatenate([hand] * 5), **rest)


def at_the_stroke(verb, index):
    """An episode in which all before the stroke is done, and the stroke's keyframe."""
    episode, keyframes = scene(verb, index)
    for keyframe in keyframes:
        if keyframe.stroke:
            return episode, keyframe
        move(episode, keyframe)
    raise AssertionError


@pytest.fixture(scope="module")
def wiped():
    keyframes, _, verdict = scripted_take("wipe", 1)
    assert not verdict.problems
    timeline, verdict = unsteady_take("wipe", 1, keyframes)
    assert not verdict.problems
    return timeline


@pytest.mark.slow
def test_an_unsteady_wipe_is_found_and_wipes_another_spill_at_its_force(wiped, tmp_path):
    found = found_in(wiped)
    assert " ".join(each.move for each in found) == (
        "planned straight straight planned straight stroke straight"
    )
    learn_strokes([Outline("wipe", None, tuple(found))]).store_in(tmp_path)
    episode, keyframe = at_the_stroke("wipe", 2)
    # As a policy might, it begins above the counter.
    move(episode, Keyframe(keyframe.pose.translated([0, 0, 0.012]), False, False))
    plain = replace(keyframe, stroke=None)
    learnt = StrokeBook.of(tmp_path).completed(plain, 5, "wipe".__eq__, hand_open=False)
    forces = []
    episode.watch(lambda _: forces.append(pressing_force(episode.world.true_state, "sponge")))
    move(episode, learnt)
    assert not episode.verdict().problems
    assert np.median([f for f in forces if f > 1]) == pytest.approx(learnt.stroke.press, abs=1)
    assert max(forces) < 12


@pytest.mark.slow
def test_an_unsteady_pour_is_planned_right_to_where_it_tips():
    timeline, verdict = unsteady_take("pour", 1, scene("pour", 1)[1])
    moves = [each.move for each in found_in(timeline)]
    assert not verdict.problems
    assert moves[:5] == ["planned", "straight", "straight", "planned", "stroke"]


@pytest.mark.slow
def test_a_gap_or_a_lost_force_in_a_stroke_is_named(wiped):
    middle = wiped.times[np.nan_to_num(wiped.forces[:, 2]) > 2][-100]
    within = (wiped.times > middle - 0.8) & (wiped.times < middle)
    with pytest.raises(ValueError, match=r"its stroke.*loses the force"):
        found_in(replace(wiped, forces=np.where(within[:, None], np.nan, wiped.forces)))
    with pytest.raises(ValueError, match=r"its stroke.*has a gap"):
        found_in(replace(wiped, **{key: each[~within] for key, each in wiped.columns().items()}))


@pytest.mark.slow
@pytest.mark.parametrize("press", [0.0, 22.0])
def test_a_wipe_that_presses_too_lightly_or_too_hard_leaves_the_spill(press):
    episode, keyframe = at_the_stroke("wipe", 1)
    motion = CELL.motion.model_copy(update={"contact_stop_force": 45})
    executor = direct_executor(CELL.model_copy(update={"motion": motion}), episode.world)
    move(episode, Keyframe(keyframe.pose.translated([0, 0, 0.003]), False, False))
    stroke = replace(keyframe.stroke, press=press)
    executor.move_to_keyframe(replace(keyframe, stroke=stroke), TABLE, Event())
    assert "marks are gone" in episode.verdict().problems[0]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda s: s, None),
        (lambda s: s.at(s.times[:60]), "turns in the red_bowl"),
        (lambda s: replace(s, positions=2.6 * s.positions), "red_bowl moved"),
    ],
)
def test_stirring_takes_two_turns_in_a_bowl_that_stays(change, problem):
    episode, keyframe = at_the_stroke("stir", 1)
    with suppress(Lmm3dpError):  # a whisk that shoves the bowl may be stopped
        move(episode, replace(keyframe, stroke=change(keyframe.stroke)))
    problems = episode.verdict().problems
    assert problem in problems[0] if problem else not problems


def test_a_plate_must_be_slid_to_its_mark():
    _, outline, verdict = scripted_take("push", 0)
    assert not verdict.problems
    assert [each.move for each in outline.keyframes][1:3] == ["straight", "stroke"]
    assert outline.keyframes[2].stroke.press == pytest.approx(10, abs=1.5)
    episode, keyframes = scene("push", 0)
    for keyframe in islice(keyframes, 2):
        move(episode, keyframe)
    assert "15.0 cm from the mark" in episode.verdict().problems[0]
    episode.world.true_state.data.joint("plate/plate").qpos[2] += 0.02
    assert "was lifted" in episode.verdict().problems[0]


def test_a_stop_halts_a_tilted_cup_within_half_a_second_and_keeps_it():
    (episode, keyframe), cancel, log = at_the_stroke("pour", 1), Event(), TakeLog()
    episode.watch(lambda reading: (log.note(reading), log.now > 2.5 and cancel.set()))
    with pytest.raises(Lmm3dpError, match="CANCELLED"):
        move(episode, keyframe, cancel)
    assert "beads are in the red_bowl" in episode.verdict().problems[0]
    state = episode.world.true_state
    assert np.ptp(log.timeline(CELL.robot).between(3.0, 9).positions, axis=0).max() < 0.001
    assert state.is_pinched("cup")
    assert state.object_pose("cup").rotation.as_matrix()[2, 2] < np.cos(np.radians(30))


@pytest.mark.slow
def test_beads_are_poured_and_an_empty_cup_is_named():
    episode, keyframe = at_the_stroke("pour", 1)
    pour = replace(keyframe, stroke=replace(keyframe.stroke, sheds=0.7))
    move(episode, pour)
    assert not episode.verdict().problems
    with pytest.raises(Lmm3dpError, match=r"Nothing came out.*empty"):
        move(episode, replace(pour, stroke=pour.stroke.at(np.linspace(0, 0.5, 4))))


@pytest.fixture
def bare():
    """A world with the empty hand 10 cm over the counter, and a function that makes a stroke."""
    world, start = World(CELL, Scenario(), 0), Pose(np.array([0.5, 0, 0.1]), HAND_DOWN)
    direct_executor(CELL, world).move_to_keyframe(Keyframe(start, True, True), TABLE, Event())

    def make(stroke, cloud=TABLE, settings=CELL):
        keyframe = Keyframe(start.translated(stroke.positions[-1] * [1, 1, 0]), True, False, stroke)
        direct_executor(settings, world).move_to_keyframe(keyframe, cloud, Event())

    return world, make


def test_a_stroke_that_cannot_be_finished_is_named_and_not_begun(bare):
    world, make = bare
    post = np.c_[np.full(30, 0.65), np.zeros(30), np.linspace(0, 0.3, 30)]
    numb = CELL.model_copy(update={"robot": CELL.robot.model_copy(update={"wrench_topic": ""})})
    motion = CELL.motion.model_copy(update={"contact_speed": 0.001})
    creeping = CELL.model_copy(update={"motion": motion})
    turns = Rotation.from_rotvec(np.outer(np.linspace(0, 6, 5), [0, 0, 1])) * HAND_DOWN
    before = world.time
    for arguments, said in [
        ([line(0, 0, 0.4)], r"OUTSIDE_WORKSPACE.*after 3\.\d s"),
        ([replace(line(0, 0, 0), rotations=turns)], "UNREACHABLE.*joint limits"),
        ([line(0.2, 0, 0), np.vstack([TABLE, post])], "NO_MOTION_PLAN.*against something"),
        ([line(0.1, 0, 0), TABLE[:0]], "EMPTY_CLOUD"),
        ([line(0.1, 0, 0), TABLE, creeping], "would take 100 s.*contact_speed"),
        ([line(0.1, 0, 0, press=15)], "15.0 N.*contact_stop_force"),
        ([line(0.1, 0, 0, press=5), TABLE, numb], "reports no force"),
        ([line(0.1, 0, 0, hand=Rotation.from_euler("x", 2))], "tilted 65 degrees"),
    ]:
        with pytest.raises(Lmm3dpError, match=said):
            make(*arguments)
        assert world.time == before


def test_a_pour_at_the_edge_of_reach_is_made_towards_another_side():
    pour = StrokeBook.of(SHIPPED_CHECKPOINT / "skills" / "pour").strokes[0].stroke.stroke()
    start = Pose(np.array([0.76, -0.2, 0.15]), pour.rotations[0])
    world = World(CELL, Scenario(), 0)
    direct_executor(CELL, world).move_to_keyframe(Keyframe(start, True, True), TABLE, Event())
    planned = StrokePlanner(CELL).plan(world.robot_state(), pour, start, TABLE).stroke
    assert planned.times[-1] > pour.times[-1] + 2.9
    tipped = [each.rotations.apply([0, 0, 1])[:, 2].max() for each in (pour, planned)]
    assert tipped[0] == pytest.approx(tipped[1], abs=0.02)


def test_a_wipe_turns_the_hand_aside_from_what_stands_beside_the_spill():
    episode, keyframe = at_the_stroke("wipe", 1)
    state, gaps = episode.world.true_state, []
    beside = state.tcp_pose().apply([[0, 0.14, 0]]) * [1, 1, 0]
    post = beside + np.outer(np.linspace(0, 0.08, 20), [0, 0, 1])

    def measure_gap(_):
        arm = ROBOT.surface_points(episode.world.robot_state())
        gaps.append(KDTree(post).query(arm)[0].min())

    episode.watch(measure_gap)
    episode.mover.move_to_keyframe(keyframe, np.vstack([TABLE, post]), Event())
    assert not episode.verdict().problems
    assert min(gaps) > CELL.motion.clearance - 0.003


@pytest.mark.parametrize("place", [(0.39, -0.15), (0.43, 0.1)])
def test_a_pour_near_the_base_swings_the_wrist_and_keeps_its_feeling(place):
    pour = StrokeBook.of(SHIPPED_CHECKPOINT / "skills" / "pour").strokes[0].stroke.stroke()
    start, world = Pose(np.array([*place, 0.15]), pour.rotations[0]), World(CELL, Scenario(), 0)
    executor, tipped = direct_executor(CELL, world), []
    executor.move_to_keyframe(Keyframe(start, True, True), TABLE, Event())
    plan = StrokePlanner(CELL).plan(world.robot_state(), pour, start, TABLE)
    for joints in plan.trajectory.positions:
        tipped.append(ROBOT.tcp_pose(joints).angle_to(start))
    assert max(tipped) > np.radians(100)
    assert (np.abs(plan.trajectory.velocities) < CELL.robot.max_velocity).all()
    executor.move_to_keyframe(Keyframe(start, True, False, replace(pour, sheds=0)), TABLE, Event())
    assert world.true_state.tcp_pose().angle_to(start) < 0.05


def test_a_stroke_into_a_singularity_is_not_begun():
    joints = np.array([0.05, 1.15, 0, -0.8, 0, 1.95, 0.84])
    hand, state = ROBOT.tcp_pose(joints), CELL.robot.state(joints, 0.08)
    outwards = line(0.008, 0, 0, hand=hand.rotation)
    with pytest.raises(Lmm3dpError, match=r"UNREACHABLE.*singularity.*not begun"):
        StrokePlanner(CELL).plan(state, outwards, hand, TABLE - [0, 0, 1])


def test_only_a_move_that_differs_between_takes_has_a_goal_to_look_for():
    def take(x, way):
        poses = [Pose(np.array([x, 0, 0]) + shift, HAND_DOWN) for shift in ([0, 0, 0], way)]
        return Outline("push", None, tuple(Keyframe(pose, False, False) for pose in poses))

    ways = [[0.15, 0, 0], [0, 0.15, 0], [-0.1, 0.1, 0], [0, -0.15, 0]]
    assert far_keyframes([take(0.5, way) for way in ways]) == (1,)
    assert far_keyframes([take(x, [0.15 + x / 50, 0, 0]) for x in (0.3, 0.4, 0.5, 0.6)]) == ()
    assert far_keyframes([take(0.5, np.divide(way, 3)) for way in ways]) == ()


def test_a_stroke_ends_on_a_contact_and_where_there_is_no_surface(bare):
    world, make = bare
    with pytest.raises(Lmm3dpError, match=r"BLOCKED.*nothing to press on within 3 cm"):
        make(line(0.1, 0, 0, press=6))
    with pytest.raises(Lmm3dpError, match=r"BLOCKED.*met something"):
        make(line(0, 0, -0.11, seconds=4), TABLE - [0, 0, 1])
    assert not (world.arm.reflex or world.arm.moving)


def test_a_stroke_turns_with_the_hand_or_towards_its_end():
    quarter, lean = Rotation.from_euler("z", np.pi / 2), Rotation.from_euler("x", 2.4)
    for hand in (quarter * lean, quarter * lean * HALF_TURN):
        turned = line(0.03, 0, 0, hand=lean).facing(hand, np.zeros(3))
        assert turned.positions[-1] == pytest.approx([0, 0.03, 0])
    turned = line(0.2, 0, 0.01).facing(HAND_DOWN, np.array([0, -0.15, 0]))
    assert turned.positions[-1] == pytest.approx([0, -0.15, 0.01])
    with pytest.raises(Lmm3dpError, match="is to go 50 cm, and was shown going 20 cm"):
        line(0.2, 0, 0).facing(HAND_DOWN, np.array([0.5, 0, 0]))


def test_a_hand_that_turns_past_half_a_turn_is_followed_all_the_way():
    times, joints = np.linspace(0, 6, 121), np.tile(CELL.robot.home, (121, 1))
    joints[:, 6] = np.linspace(-2.4, 2.4, 121)
    timeline = Timeline.of(times, joints, np.full(121, 0.03), None, CELL.robot)
    stroke = stroke_in(timeline, 0, 6, CELL.robot)
    assert (stroke.rotations * timeline.at(stroke.times).rotations.inv()).magnitude().max() < 0.05


def test_the_typical_take_is_kept_with_the_median_force():
    lengths, forces = (0.1, 0.12, 0.4, 0.11, 0.105), (4, 9, 5, 6, 0)
    shown = [line(x, 0, 0, press=f).turned(f) for x, f in zip(lengths, forces, strict=True)]
    kept = typical(shown)
    assert (np.linalg.norm(kept.positions[-1]), kept.press) == pytest.approx((0.11, 5.5))
    assert typical([line(0, 0, 0.1, sheds=each) for each in (0.6, 0.7, 0.8)]).sheds == 0.7
    assert typical([line(0, 0, 0.1, sheds=each) for each in (0.1, 0.7, 1.8)]).sheds == 0


def take(sentence, number):
    plain = Keyframe(Pose.from_xyzw([0.5, 0, 0]), False, False)
    return Outline(sentence, None, (*[plain] * number, replace(plain, stroke=line(0.1, 0, 0))))


def test_takes_must_agree_on_the_step_and_earlier_strokes_are_kept(tmp_path):
    with pytest.raises(Lmm3dpError, match="1 at keyframe 1, 1 at keyframe 2"):
        learn_strokes([take("wipe", 1), take("wipe", 2)])
    learn_strokes([take("wipe", 1), take("wipe", 2), take("wipe", 2)]).store_in(tmp_path)
    both = learn_strokes([take("stir", 3)], tmp_path).strokes
    assert [(each.sentence, each.keyframe) for each in both] == [("wipe", 2), ("stir", 3)]
    with pytest.raises(Lmm3dpError, match="still open"):
        StrokeBook.of(tmp_path).completed(take("", 1).keyframes[0], 2, bool, hand_open=True)


def test_a_second_stroke_is_learnt_or_refused_unless_few_takes_have_it():
    def twice(number):
        first = take("wipe", 1)
        return replace(first, keyframes=first.keyframes + take("wipe", number - 2).keyframes)

    def learnt(*takes):
        return [each.keyframe for each in learn_strokes(takes).strokes]

    assert learnt(twice(3), twice(3), twice(4)) == [1, 3]
    assert learnt(twice(3), take("wipe", 1), take("wipe", 1)) == [1]
    with pytest.raises(Lmm3dpError, match="1 at keyframe 3, 1 at keyframe 4"):
        learnt(twice(3), twice(4), take("wipe", 1))


def test_a_stroke_ends_with_a_release_only_if_the_takes_did():
    opening = Keyframe(Pose.from_xyzw([0.5, 0, 0.2]), gripper_open=True, avoid_collisions=True)
    leaves_it = Outline("wipe", None, (replace(opening, stroke=line(0.1, 0, 0)),))
    book = learn_strokes([take("stir", 0), leaves_it])
    assert book.completed(opening, 0, "wipe".__eq__, hand_open=False).gripper_open
    assert not book.completed(opening, 0, "stir".__eq__, hand_open=False).gripper_open
    shipped = StrokeBook.of(SHIPPED_CHECKPOINT / "skills" / "pour")
    pour = shipped.completed(opening, shipped.strokes[0].keyframe, bool, hand_open=False)
    assert pour.stroke and not pour.gripper_open


def test_a_tool_that_is_put_back_returns_to_where_it_was_taken():
    def shown(x, put_down):
        places = [(x, 0, 0.1), (x, 0, 0), (0.3, 0.2, 0.1), (0.3, 0.2, 0.1), (put_down, 0, 0.003)]
        keyframes = [Keyframe(Pose.from_xyzw(each), False, False) for each in places]
        keyframes[3] = replace(keyframes[3], stroke=line(0, 0, 0))
        return Outline("pour", None, tuple(keyframes))

    book = learn_strokes([shown(x, x + 0.01) for x in (0.4, 0.5, 0.6)])
    assert [book.returns_to(number, "pour".__eq__) for number in range(5)] == [None] * 4 + [1]
    assert not learn_strokes([shown(x, 0.7) for x in (0.4, 0.5, 0.6)]).returns


@pytest.mark.parametrize(
    "damage", [{"times": [0, 2, 1, 3, 4]}, {"positions": []}, {"normal": [0, 0, 0]}, {"press": -1}]
)
def test_a_damaged_stroke_is_named(damage, tmp_path):
    stroke = StoredStroke.of(line(0.1, 0, 0)).model_dump() | damage
    entry = {"sentence": "wipe", "keyframe": 1, "stroke": stroke}
    (tmp_path / STROKES_FILE).write_text(json.dumps({"format_version": 1, "strokes": [entry]}))
    with pytest.raises(Lmm3dpError, match=r"BAD_CHECKPOINT.*strokes\.json"):
        StrokeBook.of(tmp_path)


def test_a_reworded_sentence_finds_its_stroke():
    repertoire = load_repertoire(SHIPPED_CHECKPOINT)
    assert repertoire.means("Please pick the duck up.", "grasp the duck")
    assert not repertoire.means("pick up the milk", "grasp the duck")


def test_a_skill_that_misses_its_held_out_keyframes_is_unlearnt():
    near, far = Miss("wipe", 25, 5, True), Miss("wipe", 120, 5, True)
    assert not unlearnt([near] * 5 + [far])
    (problem,) = unlearnt([near, far, replace(near, flags_agree=False), Miss("stir", 1, 1, True)])
    assert "only 1 of the 3 held-out keyframes of 'wipe'" in problem


def test_no_scene_of_the_suite_starts_done():
    for file in (SCENARIOS / "strokes").rglob("*.yaml"):
        state = World(CELL, load_scenarios(file)[0], 0).true_state
        assert state.chores
        assert all(chore.shortfall(state) for chore in state.chores)


def test_a_chore_needs_its_things():
    with pytest.raises(ValueError, match="to wipe, list `sponge: counter`"):
        Scenario(expect={"chores": {"wipe": True}})
    with pytest.raises(ValueError, match="unknown bowl 'duck'"):
        Scenario(objects={"cup": "counter", "duck": "counter"}, expect={"chores": {"pour": "duck"}})


def test_a_person_who_shows_a_chore_gets_its_things():
    stirring = chore_scenario("first", "stir", "stir the blue bowl", seed=7)
    assert {"whisk", "blue_bowl"} <= stirring.objects.keys()
    assert chore_scenario("second", "wipe", "clean up", seed=7).expect.chores.wipe
    assert chore_scenario("first", "click", "turn on the stove", seed=7) is None
