# From the repository's root, one of:
#   docker compose -f docker/compose.yaml run --rm sim [name:=value ...]
#   docker compose -f docker/compose.yaml run --rm gpu [name:=value ...]
#   docker compose -f docker/compose.yaml run --rm hardware robot_ip:=... front_serial:=... wrist_serial:=...
# The nodes share the host's network, where they are found from this machine only.
x-graph: &graph
  image: lmm3dp
  build: {context: .., dockerfile: docker/Dockerfile, args: [EXTRA_PACKAGES]}
  network_mode: host
  ipc: host  # images travel through shared memory
  init: true
  stop_signal: SIGINT
  environment: [OPENAI_API_KEY, OPENAI_BASE_URL, ROS_DOMAIN_ID, LMM3DP_MODEL_TIMEOUT, LMM3DP_MODEL_MAX_TOKENS,
                LMM3DP_MODEL_REASONING_EFFORT, LMM3DP_MODEL_IMAGE_SIZE, LMM3DP_MODEL_ONE_IMAGE]
  volumes: ["data:/data"]
  entrypoint: [/lmm3dp/docker/entrypoint, ros2, launch, lmm3dp, kitchen.launch.py]

services:
  sim:
    <<: *graph

  gpu:
    <<: *graph
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  hardware:
    <<: *graph
    profiles: [hardware]
    entrypoint: [/lmm3dp/docker/entrypoint, ros2, launch, lmm3dp, kitchen.launch.py, "robot:=franka"]
    volumes:
      - data:/data
      - ${FRANKA_WS:-~/franka_ros2_ws}:/underlay
      - /dev:/dev
    device_cgroup_rules: ["c 81:* rmw", "c 189:* rmw"]  # video and USB devices, plugged in anew or not
    cap_add: [SYS_NICE]
    ulimits: {rtprio: 99, memlock: -1}

volumes:
  data:
