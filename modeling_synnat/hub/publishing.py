"""Uploads a checkpoint so that someone with only Transformers can use it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import validate_repo_id

from modeling_synnat.data.files import PathLike, find_checkpoint, is_export
from modeling_synnat.data.spellings import SPELLINGS_FILE
from modeling_synnat.hub.card import CardFacts, build_card
from modeling_synnat.runtime.settings import read_settings

_REMOTE_CODE = Path(__file__).parent.parent / "model"
# A training folder holds more, such as settings with local paths. Only these leave the machine.
_UPLOADED = (
    "config.json",
    "generation_config.json",
    "tokenizer*.json",
    SPELLINGS_FILE,
    "*.safetensors",
    "*.safetensors.index.json",
)


def check_destination(repo_id: str, token: str | None = None, overwrite: bool = False) -> str:
    """Returns the id with its owner. Raises `OSError` or `ValueError` if an upload there could not work."""
    validate_repo_id(repo_id)
    if not (token or get_token()):
        raise PermissionError("No Hub token: run `hf auth login`, or set HF_TOKEN.")
    api = HfApi(token=token)
    with _explained(api, repo_id):
        user = api.whoami()["name"]
        repo_id = repo_id if "/" in repo_id else f"{user}/{repo_id}"
        occupied = api.file_exists(repo_id, "config.json")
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
    folder = find_checkpoint(model)
    read_settings(folder)
    if is_export(folder):
        raise ValueError(f"{model} is an export; publish the checkpoint that it was made from.")
    repo_id = check_destination(repo_id, token, overwrite)
    code = [path for path in _REMOTE_CODE.glob("*.py") if path.name != "__init__.py"]
    files: dict[str, Path | bytes] = {
        path.name: path for pattern in _UPLOADED for path in folder.glob(pattern)
    }
    files |= {path.name: path for path in code}
    if facts is None and (folder / "README.md").is_file():
        files["README.md"] = folder / "README.md"
    else:
        files["README.md"] = str(build_card(folder, repo_id, facts or CardFacts())).encode()
    api = HfApi(token=token)
    with _explained(api, repo_id):
        url = api.create_repo(repo_id, private=not public, exist_ok=True)
        operations = [CommitOperationAdd(name, content) for name, content in files.items()]
        api.create_commit(repo_id, operations, commit_message="Upload SynNAT model")
    return str(url)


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
