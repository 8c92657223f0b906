# The robot side on ROS 2 Humble, for a computer whose own ROS is too old, such as the Go2's Jetson.
FROM ros:humble-ros-base

RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv ros-humble-joy ros-humble-rmw-cyclonedds-cpp \
    && rm -rf /var/lib/apt/lists/*

COPY . /opt/rlco
RUN bash -c "source /opt/ros/humble/setup.bash && make -C /opt/rlco setup EXTRAS=sim"

ENTRYPOINT ["bash", "-c", "source /opt/rlco/activate.bash && exec \"$@\"", "bash"]
CMD ["rlco", "doctor"]
