from pathlib import Path

from setuptools import find_packages, setup

NAME = "lmm3dp"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={NAME: ["**/*"]},
    exclude_package_data={"": ["*.pyc"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", [str(path) for path in Path("launch").glob("*.launch.py")]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["lmm3dp = lmm3dp.cli:main"]},
)
