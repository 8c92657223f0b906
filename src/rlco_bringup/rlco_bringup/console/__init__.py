"""The browser console, on viser. It needs no ROS: `rlco play` and the console node both feed it."""
