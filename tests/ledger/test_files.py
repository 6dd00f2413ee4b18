import pytest

from ledger.files import replacing


def test_a_file_changes_at_one_stroke_even_with_two_writers(tmp_path):
    path = tmp_path / "record"
    with replacing(path, 0o600) as slow:
        slow.write(b"slow")
        with replacing(path) as quick:
            quick.write(b"quicker")
            quick.flush()
            assert not path.exists()
        assert path.read_bytes() == b"quicker"
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"slow", 0o600)


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "record"
    path.write_bytes(b"old")
    with pytest.raises(TypeError), replacing(path) as file:
        file.writelines([b"new", None])
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
