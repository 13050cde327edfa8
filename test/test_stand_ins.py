"""The cut-down message packages of src/compat never hide the real ones."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ament_index_python import get_package_prefix

COMPAT = Path(__file__).parents[1] / "src" / "compat"
PACKAGES = sorted(path.parent.name for path in COMPAT.glob("*/package.xml"))
SEARCH_PATHS = {"AMENT_PREFIX_PATH": "", "LD_LIBRARY_PATH": "lib", "PYTHONPATH": "python"}


def files_of(package):
    """By the search path that leads to each."""
    return {
        "AMENT_PREFIX_PATH": f"share/{package}/package.xml",
        "LD_LIBRARY_PATH": f"lib{package}__rosidl_typesupport_c.so",
        "PYTHONPATH": f"{package}/__init__.py",
    }


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def first_found(*scripts):
    """Where a new shell finds each package's files, having sourced these in turn."""
    printing = "printenv " + " ".join(SEARCH_PATHS)
    command = " && ".join([*(f'. "${n + 1}"' for n in range(len(scripts))), printing])
    bare = {"PATH": os.environ["PATH"], "COLCON_PYTHON_EXECUTABLE": sys.executable}
    said = subprocess.check_output(["bash", "-c", command, "-", *scripts], env=bare, text=True)
    folders = dict(zip(SEARCH_PATHS, said.splitlines(), strict=True))
    return [
        next(path for each in folders[variable].split(":") if (path := Path(each, file)).exists())
        for package in PACKAGES
        for variable, file in files_of(package).items()
    ]


@pytest.fixture
def workspace():
    prefix = Path(get_package_prefix("lmm3dp_compat"))
    merged = prefix / "local_setup.bash"
    return merged if merged.exists() else prefix.parent / merged.name


@pytest.fixture
def installed_later(tmp_path):
    """A workspace with the real packages, which goes in front as colcon's do."""
    for package in PACKAGES:
        for variable, file in files_of(package).items():
            write(tmp_path / SEARCH_PATHS[variable] / file)
    exports = (f'export {name}="{tmp_path / to}:${name}"\n' for name, to in SEARCH_PATHS.items())
    write(tmp_path / "setup.bash", "".join(exports))
    return tmp_path / "setup.bash"


def test_they_stand_in_where_the_real_packages_are_absent(workspace):
    assert all(path.is_relative_to(workspace.parent) for path in first_found(workspace))


@pytest.mark.parametrize("order", [1, -1], ids=["real first", "real last"])
def test_real_packages_win_with_no_new_build(workspace, installed_later, order):
    found = first_found(*[installed_later, workspace][::order])
    assert [path for path in found if not path.is_relative_to(installed_later.parent)] == []


@pytest.mark.parametrize("ours", [True, False], ids=["our copy", "the real one"])
def test_a_build_removes_the_copy_that_an_earlier_version_installed(tmp_path, ours):
    prefix, script = tmp_path / "install", tmp_path / "script.cmake"
    for file in (
        "lib/libfranka_msgs__rosidl_typesupport_c.so",
        "lib/python3.12/site-packages/franka_msgs/__init__.py",
        "share/ament_index/resource_index/packages/franka_msgs",
        "share/ament_index/resource_index/packages/lmm3dp_compat",
    ):
        write(prefix / file)
    write(manifest := prefix / "share/franka_msgs/package.xml", "<maintainer>Franka</maintainer>")
    if ours:
        shutil.copy(COMPAT / "franka_msgs/package.xml", manifest)
    write(
        script,
        f'include("{COMPAT}/remove_old_copy.cmake")\nremove_old_copy("{prefix}" franka_msgs)',
    )
    subprocess.run(["cmake", "-P", script], check=True)
    left = [path.name for path in prefix.rglob("*") if path.is_file()]
    assert "lmm3dp_compat" in left
    assert len(left) == (1 if ours else 5)
