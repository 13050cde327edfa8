name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  wheels:
    name: No ROS install
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  jazzy:
    name: Jazzy from apt, with MoveIt and its mock Panda
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Make room for MoveIt and PyTorch
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /opt/ghc
      - run: docker build -f docker/Dockerfile -t lmm3dp .
      # The tests skip what is absent, which here would hide a broken image.
      - run: >
          docker run --rm lmm3dp bash -ec 'python -c "import moveit.planning, cv_bridge, launch_testing";
          ros2 pkg prefix moveit_resources_panda_moveit_config; ros2 pkg prefix controller_manager'
      - run: >
          docker run --rm --shm-size 1g lmm3dp python -m colcon test --executor sequential
          --event-handlers console_direct+ --return-code-on-test-failure
