from vclab.teaching.lab import FIRST_LESSON, course_folder


def test_an_edited_notebook_is_kept_and_a_deleted_one_comes_back(tmp_path):
    notebooks = sorted(course_folder(tmp_path).iterdir())
    assert len(notebooks) == 14
    (tmp_path / FIRST_LESSON).write_text("my notes")
    notebooks[-1].unlink()
    assert sorted(course_folder(tmp_path).iterdir()) == notebooks
    assert (tmp_path / FIRST_LESSON).read_text() == "my notes"
