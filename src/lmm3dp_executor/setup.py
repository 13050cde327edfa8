from setuptools import find_packages, setup

NAME = "lmm3dp_executor"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={NAME: ["**/*"]},
    exclude_package_data={"": ["*.pyc"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            "executor = lmm3dp_executor.node:main",
            "safety = lmm3dp_executor.ros.safety:main",
            "start_arm = lmm3dp_executor.ros.start_arm:main",
        ]
    },
)
