#!/usr/bin/env bash
set -eo pipefail
cd "$(dirname "$0")/.."
source .venv/bin/activate
export AMENT_PREFIX_PATH=$VIRTUAL_ENV
colcon build --paths src/standby_msgs/*/ src/rlco_msgs
