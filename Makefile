# EXTRAS names the extras of pyproject.toml that `make setup` installs. ARGS goes to `rlco walk` or to pytest.
SHELL := bash
EXTRAS ?= $(if $(shell command -v nvidia-smi),cuda,train)
ACTIVATE := source ./activate.bash

.PHONY: walk test setup clean

walk:
	@scripts/setup.sh sim
	@$(ACTIVATE) && exec rlco walk --sim --demo $(ARGS)

# The pytest plugins of a ROS install are not used, and some fail to load under a current pytest.
test:
	@scripts/setup.sh dev
	$(ACTIVATE) && ruff check . && ruff format --check .
	$(ACTIVATE) && mypy
	$(ACTIVATE) && PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest $(ARGS)

setup:
	@scripts/setup.sh "$(EXTRAS)"

clean:
	rm -rf .venv build install log
