# Read only when colcon runs in this folder. Links let an edit to Python source take effect without a rebuild.
build:
  merge-install: true
  symlink-install: true
