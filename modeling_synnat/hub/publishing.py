"""Uploads a checkpoint so that someone with only Transformers can use it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import validate_repo_id

from modeling_synnat.checkpoint.files import PathLike
from modeling_synnat.checkpoint.stored import CARD, CONFIG, StudentCheckpoint
from modeling_synnat.hub.card import CardFacts, build_card

_REMOTE_CODE = Path(__file__).parent.parent / "model"


def check_destination(repo_id: str, token: str | None = None, overwrite: bool = False) -> str:
    """Returns the id with its owner. Raises `OSError` or `ValueError` if an upload there could not work."""
    validate_repo_id(repo_id)
    if not (token or get_token()):
        raise PermissionError("No Hub token: run `hf auth login`, or set HF_TOKEN.")
    api = HfApi(token=token)
    with _explained(api, repo_id):
        user = api.whoami()["name"]
        repo_id = repo_id if "/" in repo_id else f"{user}/{repo_id}"
        occupied = api.file_exists(repo_id, CONFIG)
    if occupied and not overwrite:
        raise FileExistsError(f"{repo_id} already holds a model; choose another name, or add --overwrite.")
    return repo_id


def publish(
    model: PathLike,
    repo_id: str,
    facts: CardFacts | None = None,
    *,
    public: bool = False,
    token: str | None = None,
    overwrite: bool = False,
) -> str:
    """Uploads weights, tokenizer, remote code and card in one commit, and returns the repository's URL.

    A new repository is private unless `public`. Without `facts`, the folder's own README.md is the card
    if there is one.
    """
    checkpoint = StudentCheckpoint(model)
    if checkpoint.is_export:
        raise ValueError(f"{model} is an export; publish the checkpoint that it was made from.")
    repo_id = check_destination(repo_id, token, overwrite)
    files: dict[str, Path | bytes] = {
        path.name: path for path in [*checkpoint.shared_files, *_REMOTE_CODE.glob("[!_]*.py")]
    }
    if facts is None and (checkpoint.folder / CARD).is_file():
        files[CARD] = checkpoint.folder / CARD
    else:
        files[CARD] = str(build_card(checkpoint, repo_id, facts or CardFacts())).encode()
    # Imported late, so that a missing token is reported without waiting for torch.
    from modeling_synnat.model.modeling_synnat import upload

    api = HfApi(token=token)
    with _explained(api, repo_id):
        upload(api, repo_id, files, private=not public)
    return f"{api.endpoint}/{repo_id}"


@contextmanager
def _explained(api: HfApi, repo_id: str) -> Iterator[None]:
    try:
        yield
    except HfHubHTTPError as error:
        reasons = {
            401: "the token is not valid",
            403: "the token may not write there",
            404: "there is no such owner or repository",
        }
        reason = reasons.get(error.response.status_code, error.server_message or error.response.status_code)
        raise OSError(f"The Hub refused {repo_id}: {reason}.") from error
    except Exception as error:
        # The client's HTTP library differs between releases, so its errors are known by name.
        if not any(kind.__name__ == "TransportError" for kind in type(error).__mro__):
            raise
        raise ConnectionError(f"Cannot reach the Hub at {api.endpoint}: {error}") from error
