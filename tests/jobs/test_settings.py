import re

import pytest
from job_support import REPOSITORY

from wsd_core.errors import InputError
from wsd_jobs.settings import Settings, load_settings


def test_flags_override_set_which_overrides_the_file(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text('\ufeffsenses = 2\r\nseed = 1\r\nsample_size = 7\r\n[columns]\r\nid = "key"\r\n', "utf-8")
    settings = load_settings(file, ["seed=2", "senses=3", "columns.text=2024"], {"senses": 4, "method": None})
    assert (settings.senses, settings.seed, settings.sample_size) == (4, 2, 7)
    assert settings.columns == {"id": "key", "text": "2024"}


@pytest.mark.parametrize(
    "text, cause",
    [
        ("sample = 5", "unknown setting 'sample'"),
        ('sample_size = "5"', "sample_size = '5'"),
        ("refit_growth = -1", "refit_growth = -1"),
        ("[sensational]\ncolour = 1", "sensational: unknown setting 'colour'"),
        ("senses 2", "not TOML"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(tmp_path, text, cause):
    (file := tmp_path / "settings.toml").write_text(text)
    with pytest.raises(InputError, match=re.escape(f"{file}: {cause}")):
        load_settings(file, [], {})


@pytest.mark.parametrize("name", ["laptop", "cluster"])
def test_the_profiles_load(name):
    spark = load_settings(REPOSITORY / "conf" / f"{name}.toml", [], {}).spark
    assert spark and all(key.startswith("spark.") for key in spark)


def test_every_setting_is_documented():
    page = (REPOSITORY / "docs" / "settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}" not in page and name != "methods"] == []
