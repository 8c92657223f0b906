"""Bags as they really turn up: copied about, cut off, damaged, or not bags at all."""

import shutil
import subprocess
import sys

import mcap.reader
import numpy as np
import pytest
from support.bags import TRIAL, messages, refusal, trial, trial_json, write_bag

WHOLE = (TRIAL / "trial-1.mcap").read_bytes()
METADATA = (TRIAL / "metadata.yaml").read_bytes()


@pytest.fixture
def bag(tmp_path):
    return shutil.copytree(TRIAL, tmp_path / "my trial")


def cut_off(bag, size):
    (bag / "metadata.yaml").unlink()
    (bag / "trial-1.mcap").write_bytes(WHOLE[:size])


@pytest.mark.parametrize("saved", [METADATA.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + METADATA, None])
def test_metadata_as_an_editor_saves_it_or_none_gives_the_same_result(bag, capsys, saved):
    (bag / "metadata.yaml").write_bytes(saved) if saved else (bag / "metadata.yaml").unlink()
    assert trial_json(capsys, "replay", bag) == trial_json(capsys, "replay", TRIAL / "trial-1.mcap")


@pytest.mark.parametrize("verb", ["report", "replay"])
@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("metadata.yaml", b"", "not a readable bag"),
        ("metadata.yaml", b"a: [", "YAML"),
        ("metadata.yaml", b"#" * 2**21, "larger than the limit"),
        ("metadata.yaml", METADATA.replace(b"rlco_trial_format: '1'", b"rlco_trial_format: '2'"), "upgrade rlco"),
        ("metadata.yaml", METADATA.replace(b"name: /", b"name: /other/"), "holds no unitree_go/msg/LowState"),
        ("trial-1.mcap", b"", "empty"),
        ("trial-1.mcap", b"PK\x03\x04" * 100, "not a readable bag"),
        ("trial-1.mcap", WHOLE[:50_000], "cut off; run `rlco trial repair '"),
        ("trial-1.mcap", WHOLE[:60_000] + bytes(30_000) + WHOLE[90_000:], "try `rlco trial repair '"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_bag_gets_one_line_and_leaves_nothing_behind(bag, capsys, verb, file, content, cause):
    (bag / file).write_bytes(content)
    line = refusal(capsys, verb, bag)
    assert str(bag) in line and cause in line
    assert list(bag.parent.iterdir()) == [bag]


@pytest.mark.parametrize("verb", ["report", "replay", "repair"])
def test_what_is_not_a_bag_is_named(bag, capsys, verb):
    for path in (bag / "absent", bag / "metadata.yaml", bag.parent):
        assert str(path) in refusal(capsys, verb, path)
    assert list(bag.parent.iterdir()) == [bag]


def test_the_folder_above_a_trial_points_to_it(bag, capsys):
    assert f"did you mean {bag}?" in refusal(capsys, "report", bag.parent)


def test_a_state_of_another_size_is_refused(tmp_path, capsys):
    assert "900 bytes" in refusal(capsys, "report", write_bag(tmp_path / "bag", [("/lowstate", 1, bytes(900))]))


@pytest.mark.parametrize("size", np.linspace(0.25, 1, 4) * len(WHOLE) - 3)
def test_repair_keeps_all_before_the_cut_and_only_reads_the_original(bag, capsys, size):
    cut_off(bag, int(size))
    repaired = bag.with_name("my trial-repaired")
    assert trial_json(capsys, "repair", bag)["bag"] == str(repaired)
    assert [file.read_bytes() for file in bag.iterdir()] == [WHOLE[: int(size)]]

    with (TRIAL / "trial-1.mcap").open("rb") as original:
        chunks = mcap.reader.make_reader(original).get_summary().chunk_indexes
    end = max(chunk.message_end_time for chunk in chunks if chunk.chunk_start_offset + chunk.chunk_length <= size)
    assert messages(repaired) == [message for message in messages() if message[1] <= end]


def test_repair_goes_on_past_damage_in_the_middle(bag, capsys):
    with (TRIAL / "trial-1.mcap").open("rb") as original:
        start = mcap.reader.make_reader(original).get_summary().chunk_indexes[3].chunk_start_offset + 53
    (bag / "trial-1.mcap").write_bytes(WHOLE[:start] + bytes(100) + WHOLE[start + 100 :])
    result = trial_json(capsys, "repair", bag)
    assert result["damaged_chunks"] == 1 and messages(result["bag"])[-1] == messages()[-1]
    assert trial_json(capsys, "replay", result["bag"])["reproduced"]


def test_repair_overwrites_nothing_and_leaves_nothing_when_it_fails(bag, capsys):
    assert "exists already" in refusal(capsys, "repair", bag, "--out", bag)
    assert [trial("repair", bag), trial("repair", bag)] == [0, 0]
    cut_off(bag, 100)
    assert "not one whole" in refusal(capsys, "repair", bag)
    assert sorted(path.name for path in bag.parent.iterdir()) == [
        "my trial",
        "my trial-repaired",
        "my trial-repaired-2",
    ]


def test_the_tools_need_neither_ros_nor_a_simulator(bag):
    script = """import sys
from rlco_bringup.commands.trial import main
assert [main([verb, sys.argv[1]]) for verb in ("report", "replay", "repair")] == [0, 0, 0]
assert not {"rclpy", "rlco_msgs", "unitree_go", "mujoco", "torch", "numba"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script, bag], check=True, timeout=120)
