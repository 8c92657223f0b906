# EXTRAS names the extras of pyproject.toml that `make setup` installs. ARGS goes to `rlco walk` or to pytest.
SHELL := bash
EXTRAS ?= $(if $(shell command -v nvidia-smi),cuda,train)
ACTIVATE := source ./activate.bash
# The pytest plugins of a ROS install are not used, and some fail to load under a current pytest.
PYTEST := PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest

.PHONY: walk test setup gpu-check clean

walk:
	@scripts/setup.sh sim
	@$(ACTIVATE) && exec rlco walk --sim --demo $(ARGS)

test:
	@scripts/setup.sh dev
	$(ACTIVATE) && ruff check . && ruff format --check .
	$(ACTIVATE) && mypy
	$(ACTIVATE) && $(PYTEST) $(ARGS)

setup:
	@scripts/setup.sh "$(EXTRAS)"

gpu-check:
	@scripts/setup.sh dev
	$(ACTIVATE) && $(PYTEST) tests/training/test_gpu.py
	$(ACTIVATE) && rlco bench --preset default --envs 1024 4096 16384 65536

clean:
	rm -rf .venv build install log
