import pytest

from vidrec import UsageError
from vidrec.config import read_config


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "vidrec.toml").write_text(text, encoding)
    return read_config(tmp_path / "vidrec.toml")


def test_the_example_in_the_docs_is_valid(tmp_path, pytestconfig):
    for page in ("cameras.md", "home.md"):
        text = (pytestconfig.rootpath / "docs" / page).read_text()
        config = read(tmp_path, text.split("```toml\n")[1].split("```")[0])
        assert config.cameras or config.mqtt


def test_one_value_may_stand_for_a_list_in_a_file_from_notepad(tmp_path):
    text = '[cameras.door]\r\nsource = 0\r\nignore = [0, 0, 0.5, 1]\r\n[mqtt]\r\nhost = "h"\r\n'
    config = read(tmp_path, text + 'verdicts = "Strangers"\r\ncooldown = "2 min"', "utf-8-sig")
    assert config.cameras["door"].ignore == ((0, 0, 0.5, 1),)
    assert (config.mqtt.verdicts, config.mqtt.cooldown.seconds) == (("stranger",), 120)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[cameras.door]\nsorce = "rtsp://a:SECRET@h"', "cameras.door.sorce: no such key"),
        ('[cameras.door]\nsource = "rstp://a:SECRET@h"', "cameras.door.source: an address starts"),
        ('[cameras.door]\nsource = "gone.mp4"', "cameras.door.source: not an address"),
        ("[cameras.door]\nsource = 0\nwatch = [0, 0, 640, 480]", "cameras.door.watch.0: an area"),
        ("[cameras.a]\nsource = 0\n[cameras.A]\nsource = 1", "differ only in case"),
        ('[[webhooks]]\nurl = "file:///SECRET"', "webhooks.0.url"),
        ('[mqtt]\nhost = "h"\nverdicts = ["friend"]', "mqtt.verdicts.0: a verdict is"),
        ("[mqtt]\npassword = SECRET", "line 2"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 300_000, "larger than"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_reported_with_its_key_and_no_secret(tmp_path, text, message):
    with pytest.raises(UsageError, match=message) as refusal:
        read(tmp_path, text)
    assert "SECRET" not in str(refusal.value)
