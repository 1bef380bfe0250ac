"""Finds a model's files: in a folder, or on the Hugging Face hub, from which they are downloaded once."""

from pathlib import Path

from knarr.errors import Unavailable
from knarr.settings import DEFAULT_EMBEDDER

PINNED = {DEFAULT_EMBEDDER: "751bff37182d3f1213fa05d7196b954e230abad9"}
ANSWER_SECONDS = 10


def pinned(model: str) -> str:
    return f"{model}@{PINNED[model]}" if model in PINNED else model


def file_of(model: str, *names: str) -> Path:
    """The first of `names` that the model has. `model` is a folder, `owner/name` or `owner/name@revision`."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repository, _, revision = model.partition("@")
    # Looking in the cache's documented layout saves importing the hub's HTTP client, a third of a cold start.
    cached = Path(HF_HUB_CACHE) / f"models--{repository.replace('/', '--')}" / "snapshots" / revision
    for folder in (Path(model).expanduser(), cached):
        for name in names:
            if (folder / name).is_file():
                return folder / name
    if Path(model).expanduser().is_dir():
        raise Unavailable(f"the folder {model} has no {' or '.join(names)}")
    return _download(repository, revision or None, names)


def _download(repository: str, revision: str | None, names: tuple[str, ...]) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for name in names:
        try:
            if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
                return Path(cached)
            # A download retries for half a minute when there is no network. This asks once.
            get_hf_file_metadata(hf_hub_url(repository, name, revision=revision), timeout=ANSWER_SECONDS)
            return Path(hf_hub_download(repository, name, revision=revision))
        except RemoteEntryNotFoundError:
            continue
        except Exception as error:
            raise Unavailable(
                f"{repository} is not on disk and cannot be downloaded ({type(error).__name__})"
            ) from error
    raise Unavailable(f"{repository} has no {' or '.join(names)}")
