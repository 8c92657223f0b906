"""The subcommands that this package adds to `rlco`, through the `rlco.verbs` entry points."""

from rlco_policy.verb import Verb

_COMMANDS = "rlco_training.commands"
TRAIN = Verb("Train a policy", f"{_COMMANDS}.train", "train")
EXPORT = Verb("Write the policy file of a checkpoint", f"{_COMMANDS}.export", "train")
EVAL = Verb("Score policy files side by side in MuJoCo", f"{_COMMANDS}.evaluate", "eval")
IMPORT = Verb("Wrap a policy that was trained elsewhere", f"{_COMMANDS}.adopt", "import")
ABLATE = Verb("Repeat a study from the papers", f"{_COMMANDS}.ablate", "train")
BENCH = Verb("Measure simulation and training speed", f"{_COMMANDS}.bench", "train")
