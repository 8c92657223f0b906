import sys

from rlco_bringup.cli import main

sys.exit(main())
