import pytest
from support.foreign import write_description

from rlco_training.importing.adopt import adopt


@pytest.fixture
def net(tmp_path):
    return tmp_path / "net.onnx"


@pytest.fixture
def notices():
    return []


@pytest.fixture
def adopted(tmp_path, net, notices):
    def run(document, network=net):
        return adopt(network, write_description(tmp_path / "policy" / "config.yaml", document), notices.append)

    return run
