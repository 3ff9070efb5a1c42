"""Brings a model on offer onto this host. One that is already here costs no request."""

import logging
from pathlib import Path

from huggingface_hub import snapshot_download

from pipelines import catalogue
from pipelines.searching import SearchError
from tenants.messages import message

logger = logging.getLogger(__name__)

# Settings and vocabularies: no code, no pickles, and no copies of the weights in other formats.
_SMALL_FILES = ["*.json", "*.txt", "*.model", "*_Dense/*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]


def fetch(name: str, revision: str | None = None) -> Path:
    """The model's folder, which is named after its commit."""
    if name not in (*catalogue.embedders(), *catalogue.rankers()):
        raise SearchError(message("The model %(model)s is no longer on offer. Choose another.", model=name))
    revision = revision or catalogue.pinned_revision(name)
    if folder := catalogue.cached_folder(name, revision):
        return folder
    logger.info("Downloading %s", name)
    try:
        # The weights come last, because they are what marks a model as present.
        folder = Path(
            snapshot_download(
                name, revision=revision, allow_patterns=_SMALL_FILES, ignore_patterns=_OTHER_RUNTIMES
            )
        )
        snapshot_download(name, revision=folder.name, allow_patterns=[catalogue.WEIGHTS])
    except Exception as error:  # The hub's client raises many unrelated types.
        logger.exception("Could not download %s", name)
        raise _not_fetched(name) from error
    if not (folder / catalogue.WEIGHTS).exists():
        raise _not_fetched(name)
    return folder


def _not_fetched(name: str) -> SearchError:
    return SearchError(
        message("The model %(model)s could not be downloaded. Please tell AVS-IT.", model=name)
    )
