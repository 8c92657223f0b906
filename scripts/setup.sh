#!/usr/bin/env bash
# Usage: setup.sh EXTRAS. Makes .venv, installs the pinned dependencies and builds; each step only if its inputs changed.
set -eo pipefail
cd "$(dirname "$0")/.."
extras=$1

fail() {
    echo "rlco: $1" >&2
    exit 1
}

# Usage: when_changed NAME COMMAND FILE...
when_changed() {
    local stamp=.venv/stamps/$1 command=$2 digest
    digest=$(cksum "${@:3}")
    [[ -f $stamp && $(<"$stamp") == "$digest" ]] && return
    "$command"
    mkdir -p .venv/stamps
    echo "$digest" >"$stamp"
}

# A sourced ROS 2 works only with the Python that it was built for.
default_python() {
    local wanted=python$(<.python-version)
    if [[ -z $ROS_DISTRO ]] && "$wanted" -c '' 2>/dev/null; then
        echo "$wanted"
    else
        echo python3
    fi
}

make_environment() {
    local python=${PYTHON:-$(default_python)} options=()
    command -v c++ >/dev/null || fail "no C++ compiler; install g++"
    "$python" -c 'import sys; sys.exit(not (3, 10) <= sys.version_info < (3, 15))' ||
        fail "$python is not Python 3.10 to 3.14, which rclpy and onnxruntime need; name one with \`make PYTHON=...\`"
    "$python" -c 'import ensurepip, os, sys, sysconfig; sys.exit(not os.path.exists(sysconfig.get_config_h_filename()))' \
        2>/dev/null || fail "$python lacks its headers or venv module; install python3-dev and python3-venv"
    if [[ -n $ROS_DISTRO ]]; then
        "$python" -c 'import rclpy' 2>/dev/null ||
            fail "$python cannot import the rclpy of ROS 2 $ROS_DISTRO; try \`make PYTHON=/usr/bin/python3\`"
        options=(--system-site-packages)
    elif [[ $(uname -sm) != "Linux x86_64" ]]; then
        fail "ROS 2's wheels exist only for Linux on x86_64; source ROS 2 Humble or Jazzy first"
    fi
    "$python" -m venv "${options[@]}" .venv
    pwd -P >.venv/checkout
    echo "${ROS_DISTRO:-wheels}" >.venv/ros
}

pip_install() {
    .venv/bin/python -m pip install --quiet --use-pep517 --disable-pip-version-check --constraint requirements/pins.txt "$@"
}

install_ros_wheels() {
    echo "No ROS 2 is sourced: installing Jazzy's wheels into .venv"
    pip_install --requirement requirements/ros-wheels.txt
    # Their CMake exports name the Python of the machine that built them.
    sed -i -E 's|(INTERFACE_INCLUDE_DIRECTORIES )"/opt/python/[^"]*"|\1""|' .venv/share/*/cmake/*_generator_pyExport.cmake
    # These make .venv an underlay that the workspace's set-up files chain to.
    echo 'export AMENT_PREFIX_PATH="$COLCON_CURRENT_PREFIX${AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}"' |
        tee .venv/local_setup.{sh,bash} >/dev/null
}

install_rlco() {
    echo "Installing rlco[$extras] into .venv"
    pip_install --requirement requirements/colcon.txt --editable ".${extras:+[$extras]}"
}

build() {
    echo "Building the workspace"
    scripts/build.sh
}

[[ -f .venv/ros ]] || make_environment
[[ $(<.venv/checkout) == "$(pwd -P)" ]] || fail "this checkout has moved since it was set up; run \`make clean\` first"
ros=$(<.venv/ros)
[[ ${ROS_DISTRO:-$ros} == "$ros" ]] ||
    fail "this checkout was set up for another ROS 2 ($ros) than the sourced $ROS_DISTRO; run \`make clean\` first"

[[ $ros != wheels ]] || when_changed ros install_ros_wheels requirements/ros-wheels.txt
when_changed "rlco-$extras" install_rlco pyproject.toml requirements/{pins,colcon}.txt
[[ -f install/setup.bash ]] || rm -f .venv/stamps/build
when_changed build build {src/*,training_sim}/package.xml {src/*,training_sim}/setup.py src/rlco_msgs/{msg,srv}/* \
    src/standby_msgs/*/msg/*.msg
