"""The parameters that several nodes take."""

from typing import Annotated

from pydantic import Field

from rlco_policy.policy_format import Provider

PolicyPath = Annotated[str, Field(description="The policy file to start with")]
InferenceProvider = Annotated[Provider, Field(description="Where onnxruntime runs: cpu, cuda or tensorrt")]
MaxSpeed = Annotated[float, Field(description="The cap on commanded speed, m/s", gt=0, le=10)]
