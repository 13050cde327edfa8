import pytest

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_sim.scenario import default_scenario, load_scenarios


def load(tmp_path, text):
    (tmp_path / "cell.yaml").write_bytes(text.encode())
    return load_scenarios(tmp_path / "cell.yaml")


def test_a_file_reads_as_it_was_meant(tmp_path):
    first, second = load(
        tmp_path,
        "\ufeffInstruction: No\r\nObjects: {Red Bowl: Counter, duck: red-bowl}\r\n"
        "fixtures: {faucet: ON, stove: off}\r\nskill: Yes\r\ndisturbances:\r\n---\r\n"
        "expect: {objects: {pan: [sink, Stove]}, outcome: Already done}\r\n",
    )
    assert (first.instruction, first.skill, first.disturbances) == ("No", True, ())
    assert first.objects == {"red_bowl": "counter", "duck": "red_bowl"}
    assert first.fixtures == {"faucet": "on", "stove": "off"}
    assert second.expect.objects == {"pan": ["sink", "stove"]}
    assert second.expect.outcome == "already_done"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("objects: {apple: counter}", "unknown object 'apple'.*pineapple"),
        ("objects: {duck: oven}", "'oven'.*left_drawer"),
        ("expect: {fixtures: {faucet: open}}", "'open'.*off, on"),
        ("kitchen: third", "'third'.*first"),
        ("objects: {duck: red_bowl}", "give red_bowl somewhere to stand"),
        ("objects: {red_bowl: blue_bowl, blue_bowl: red_bowl}", "somewhere to stand"),
        ("objects: {red_bowl: left_drawer}", "does not fit"),
        ("objects: {red_bowl: counter, pan: red_bowl}", "does not fit"),
        ("objects: {duck: gripper, pan: gripper}", "one object at most"),
        ("pose_noise: {x: [0.05, -0.05]}", "lower bound first"),
        ("distractor: 1", "unknown key 'distractor'"),
    ],
)
def test_a_scene_that_cannot_be_built_is_refused_by_name(tmp_path, text, cause):
    with pytest.raises(Lmm3dpError, match=cause):
        load(tmp_path, text)


def test_the_default_scene_varies_and_has_the_pineapple_and_the_duck():
    scenes = [default_scenario(seed).objects for seed in range(5)]
    assert all(scene["pineapple"] == scene["duck"] == "counter" for scene in scenes)
    assert len({tuple(sorted(scene)) for scene in scenes}) > 1
