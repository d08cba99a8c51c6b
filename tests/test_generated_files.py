"""What is generated from the code is current."""

import json
import re
import tomllib

import jsonschema
import pytest

import generate
import make_sample_project
from corpus import REPOSITORY


def files_of(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_the_sample_project_is_what_its_script_writes(tmp_path):
    make_sample_project.make(tmp_path)

    assert files_of(tmp_path) == files_of(REPOSITORY / "testdata/SampleProject")


@pytest.mark.parametrize("name", generate.SCHEMAS)
@pytest.mark.slow
def test_the_published_schemas_are_current(name):
    published = (REPOSITORY / "schemas" / name).read_text(encoding="utf-8")

    assert published == generate.text_of(name), "Run: python schemas/generate.py"


@pytest.mark.slow
def test_the_config_schema_accepts_the_docs_and_refuses_a_typo():
    schema = json.loads(generate.text_of("config.schema.json"))
    pages = "".join(page.read_text(encoding="utf-8") for page in REPOSITORY.glob("docs/*.md"))
    examples = re.findall(r"```toml\n(.*?)```", pages, re.DOTALL)

    assert len(examples) > 5
    for example in examples:
        jsonschema.validate(tomllib.loads(example), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"rule": [{"id": "a", "requires": "true"}]}, schema)
