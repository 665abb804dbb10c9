import json

import pytest


@pytest.fixture
def saved(tmp_path):
    """Save a text, or anything else as JSON."""

    def save(content, name="scene.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return tmp_path / name

    return save
