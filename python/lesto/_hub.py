"""Downloads models by name into the Hugging Face cache, where the engine looks for them."""

import os
import sys

from lesto import _lesto
from lesto._lesto import Error

SETTINGS = [
    "config.json",
    "generation_config.json",
    "tokenizer_config.json",
    "added_tokens.json",
    "source.spm",
    "target.spm",
    "target_vocab.json",
    "vocab.json",
]


def fetch(model: bytes) -> bytes:
    """`model` again, once it is there to be opened."""
    if _lesto.needs_download(model):
        _download(os.fsdecode(model))
    return model


def _download(name: str) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def got(file: str) -> bool:
        try:
            hf_hub_download(name, file)
        except RemoteEntryNotFoundError:
            return False
        except Exception as error:
            cause = " ".join(str(error).split())
            raise Error(f"{name} is not a folder, and cannot be downloaded: {cause}") from error
        return True

    found = [file for file in SETTINGS if got(file)]
    # The weights come last, since the engine takes them as the sign of a whole model.
    if "source.spm" not in found or not (got("model.safetensors") or got("pytorch_model.bin")):
        raise Error(f"{name} is not a Marian model: it lacks source.spm or PyTorch's weights")


def main() -> None:
    """For the `lesto` command."""
    try:
        _download(sys.argv[1])
    except Error as error:
        sys.exit(f"lesto: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
