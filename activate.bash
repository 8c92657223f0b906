# Source this for a shell with `rlco`, ROS 2 and the built workspace. `make setup` comes first.
_rlco_root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
if [[ ! -f $_rlco_root/install/setup.bash ]]; then
    echo "rlco: the workspace is not built; run \`make setup\` in $_rlco_root" >&2
    return 1
fi
source "$_rlco_root/.venv/bin/activate"
IFS=$'\n' source "$_rlco_root/install/setup.bash" # colcon's scripts would split a path at its spaces
PATH=$VIRTUAL_ENV/bin:$PATH                       # pip's `rlco` copes with such a path, and colcon's does not
unset _rlco_root
