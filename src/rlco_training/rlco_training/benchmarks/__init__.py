"""Speed measurements for `rlco bench`."""
