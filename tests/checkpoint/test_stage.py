import pytest
from accelerate import PartialState

from modeling_synnat.checkpoint.files import replacing
from modeling_synnat.checkpoint.stage import Stage


def test_a_stage_is_resumed_then_skipped_and_notices_changes(tmp_path):
    Stage(
        tmp_path, {"size": 0}, PartialState(), overwrite=False
    )  # A start that fails before it has written anything.
    Stage(tmp_path, {"size": 1}, PartialState(), overwrite=False)
    (tmp_path / "work").touch()
    resumed = Stage(tmp_path, {"size": 1}, PartialState(), overwrite=True)
    assert resumed.report is None and (tmp_path / "work").exists()
    resumed.finish({"score": 3})
    assert Stage(tmp_path, {"size": 1}, PartialState(), overwrite=False).report == {"score": 3}
    with pytest.raises(FileExistsError, match=r"other settings \(size\)"):
        Stage(tmp_path, {"size": 2}, PartialState(), overwrite=False)
    assert (
        Stage(tmp_path, {"size": 2}, PartialState(), overwrite=True).report is None
        and not (tmp_path / "work").exists()
    )


def test_a_users_own_files_are_never_removed(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(FileExistsError, match="already exists"):
        Stage(tmp_path, {}, PartialState(), overwrite=False)
    with pytest.raises(ValueError, match="is an input"):
        Stage(tmp_path, {}, PartialState(), overwrite=True, inputs=[tmp_path / "notes.txt"])
    with pytest.raises(FileExistsError, match="did not write"):
        Stage(tmp_path, {}, PartialState(), overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    (tmp_path / "result").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "result") as draft:
        draft.write_text("half")
        draft.write_text(str(1 / 0))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
