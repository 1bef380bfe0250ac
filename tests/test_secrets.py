"""Credentials are masked before they are stored. All of these are made up, and put together as the tests run."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knarr.secrets import MARKER, mask

NOISE = "q7Zk3Vw9Lm2Xc8Rt5Yb1Nd6Hf4Js0PgA" * 4
COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"
KEYS = [
    *(prefix + NOISE[:48] for prefix in ("ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk-proj-", "sk_live_")),
    *(prefix + NOISE[:35] for prefix in ("AIza", "hf_", "npm_", "xoxb-1234-5678-", "123456789:")),
    "AKIA" + NOISE[:16].upper(),
    f"eyJ{NOISE[:20]}.eyJ{NOISE[:30]}.{NOISE[:40]}",
    f"https://hooks.slack.com/services/T0123/B0456/{NOISE[:24]}",
]


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("sentence", ["Use {}.", "{}", "用{}登录", '{{"log": "a\\n{}"}}'])
def test_a_providers_key_is_masked_whole(key, sentence):
    assert mask(sentence.format(key)) == sentence.format(MARKER)


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("postgres://app:{}@db.example/main", "p@ss/w#rd"),
        ("redis://:{}@cache:6379", "swordfish"),
        ("curl -H 'Authorization: Bearer {}' x", NOISE[:30]),
        ("Authorization: Basic {}", "YWRhOnN3b3JkZmlzaA=="),
        ("mysql -h db --password {} shop", "hunter2"),
        ("deploy --db-password '{}' --now", "two words"),
        ("curl -s -u ada:{} https://x.example", "swordfish"),
        ("password = {}", "swordfish"),
        ("DB_PASSWORD='{}'", "two words"),
        ('{{"password": "{}", "port": 1}}', "sword"),
        ("db:\n  password: {}\n", "swordfish"),
        ("My password is {} now", "hunter2"),
        ("数据库密码是{}，别外传", "hunter2"),
        ("Server=x;Pwd={};", "hunter2"),
        ("https://x.example/?access_token={}&page=2", NOISE[:12]),
        ("aws_secret_access_key = {}", NOISE[:20] + "/" + NOISE[:19]),
        ("-----BEGIN RSA PRIVATE KEY-----{}\n-----END RSA PRIVATE KEY-----", f"\n{NOISE[:64]}\nAb=="),
        ("-----BEGIN PRIVATE KEY-----{} and so on", f"\\n{NOISE[:64]}"),
    ],
)
def test_a_secret_is_known_by_what_stands_around_it(sentence, secret):
    assert mask(sentence.format(secret)) == sentence.format(MARKER)


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed in {COMMIT}, ticket 123e4567-e89b-12d3-a456-426614174000.",
        "def login(password: str, token: Token | None = None): connect(password=password)",
        'password = os.environ["DB_PASSWORD"]; token = self.token; max_tokens = 100000000',
        "postgres://app:${PASSWORD}@db/main and http://localhost:8080/users/@ada",
        'Pass the --password flag, or login --token "$TOKEN", or docker run -u 1000:1000 --password --host2',
        "The password is wrong. Use a bearer token, or hf_hub_download_to_a_local_folder.",
        "Ask task-force-for-billing-and-payments. PWD=/home/ada",
    ],
)
def test_ids_code_and_prose_stay(text):
    assert mask(text) == text


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*KEYS[:2], "password", "=", " ", '"', "a://b:", "@c", "Bearer ", "x1", "\n"])))
def test_masking_twice_is_masking_once(pieces):
    masked = mask("".join(pieces))
    assert mask(masked) == masked


def test_no_part_of_a_message_brings_a_secret_into_the_store(open_store, embedder, store):
    token, password = KEYS[0], "walrus-tusk-9"
    said = f"Always deploy with {token} to postgres://app:{password}@db/main from {COMMIT}."
    tool = {"type": "tool", "name": "sh", "input": {"env": {"password": password}, "a": [said]}, "output": said * 99}
    with open_store(embedder=embedder) as db:
        chat = db.session("monday")
        chat.add("user", said)
        stored = chat.add("assistant", [tool, {"type": "context", "abstract": said}])
        chat.commit()
        db.remember(said)
        db.wait()
        assert COMMIT in db.read(stored.parts[0].output_uri) and MARKER in json.loads(db.read(chat.uri + "#L1"))["text"]
        assert not db.grep(f"{token}|{password}") and password not in " ".join(embedder.texts)
    for file in filter(lambda path: path.is_file(), store.rglob("*")):
        assert token.encode() not in file.read_bytes() and password.encode() not in file.read_bytes()


def test_a_password_of_digits_in_a_tools_input_is_masked(words_db):
    call = {"type": "tool", "name": "login", "input": {"password": 12345678, "password_length": 8}}
    assert words_db.session("a").add("assistant", [call]).parts[0].input == {"password": MARKER, "password_length": 8}
