#!/usr/bin/env bash
# `colcon build`, with the stand-by definitions of whichever message packages the ROS 2 install lacks.
set -eo pipefail
cd "$(dirname "$0")/.."
source .venv/bin/activate

ros=$(<.venv/ros)
if [[ $ros == wheels ]]; then
    export AMENT_PREFIX_PATH=$VIRTUAL_ENV
elif [[ -z $ROS_DISTRO ]]; then
    echo "rlco: source ROS 2 $ros, which this checkout was set up for" >&2
    exit 1
fi

standby=()
for folder in src/standby_msgs/*/; do
    package=$(basename "$folder")
    if [[ -d build/$package ]] || ! python -c "import $package.msg" 2>/dev/null; then
        standby+=("$folder")
    fi
done
python -m colcon build --paths src/rlco_* training_sim "${standby[@]}"
