import sys

import pytest

from rpgrules.cli import main


def test_notebooks_are_copied_but_never_overwritten(tmp_path):
    mine = tmp_path / "00_start_here.ipynb"
    mine.write_text("my work")
    assert main(["notebooks", str(tmp_path)]) == 0
    assert mine.read_text() == "my work"
    assert (tmp_path / "02_recharge.ipynb").is_file()


def test_a_file_in_the_folders_place_is_explained(tmp_path, capsys):
    (tmp_path / "taken").touch()
    with pytest.raises(SystemExit):
        main(["notebooks", str(tmp_path / "taken")])
    assert "Cannot copy the notebooks" in capsys.readouterr().err


def test_the_app_says_how_to_get_voila(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "voila", None)
    with pytest.raises(SystemExit):
        main(["app", str(tmp_path)])
    assert "pip install voila" in capsys.readouterr().err


def test_a_port_is_not_taken_for_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rpgrules.cli._serve", lambda folder, arguments: (folder.name, arguments))
    folder, arguments = main(["lab", "--port", "9000"])
    assert (folder, arguments[-1]) == ("rpgrules-notebooks", "--port=9000")
