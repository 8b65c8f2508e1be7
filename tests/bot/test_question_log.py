import json
import sqlite3
import time
import uuid
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.question_log import DAY, MAX_QUESTION, QuestionLog, log_path, masked, read_turns, retention_days
from kg.errors import CropdocError
from tests.support.processes import cropdoc


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("CROPDOC_HOME", str(tmp_path))
    with closing(QuestionLog(log_path(), days=30)) as opened:
        yield opened


def record(log, question, sender="user", status="answered", kinds=("control",), subjects=(), **more):
    answer = {"id": uuid.uuid4().hex, "status": status, "kinds": kinds, "subjects": subjects, **more}
    log.record("web", sender, question, answer)
    return answer["id"]


def record_earlier(log, question, days):
    then = time.time() - days * DAY
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: then)
        record(log, question)


def questions():
    return [turn.question for turn in read_turns(log_path())]


def stored():
    return b"".join(path.read_bytes() for path in log_path().parent.iterdir())


@pytest.mark.parametrize(
    "private",
    [
        "13800138000",
        "138 0013 8000",
        "86-138-0013-8000",
        "138.0013.8000",
        "１３８００１３８０００",
        "幺三八零零幺三八零零零",
        "0451)8666-1234",
        "8660-1230",
        "11010519491231002X",
        "110105 19491231 002x",
        "someone@example.org",
    ],
)
def test_private_numbers_are_masked(private):
    assert masked(f"回我{private}克百威能用吗") == "回我***克百威能用吗"


@pytest.mark.parametrize("text", ["1000-1500倍行吗", "2024年5月12日打的2.5%溴氰菊酯3000倍", "三四天打一次"])
def test_doses_and_dates_are_kept(text):
    assert masked(text) == text


@given(st.integers(0, MAX_QUESTION + 5), st.text(), st.from_regex("1[3-9][0-9]{9}", fullmatch=True))
def test_no_part_of_a_phone_number_survives_anywhere(place, after, phone):
    text = masked("病" * place + phone + "，" + after)
    assert len(text) <= MAX_QUESTION and not text.lstrip("病")[:1].isdigit()


def test_the_files_are_private_and_name_no_user(log):
    record(log, "稻瘟病\ud800\x00", "openid-1")
    record(log, "稻瘟病", "openid-1")
    record(log, "稻瘟病", "openid-2")
    first, again, other = read_turns(log_path())
    assert first.asker == again.asker != other.asker
    assert b"openid" not in stored()
    assert {path.stat().st_mode & 0o777 for path in log_path().parent.iterdir()} == {0o600}


def test_the_last_rating_counts_and_outlasts_a_restart(log):
    answer_id = record(log, "稻瘟病")
    assert log.rate(answer_id, True)
    with closing(QuestionLog(log_path(), days=30)) as restarted:
        assert restarted.rate(answer_id, False)
        assert not any(restarted.rate(unknown, True) for unknown in ("", "' OR 1 --", "\ud800"))
    assert [turn.helpful for turn in read_turns(log_path())] == [False]


def test_expired_questions_leave_the_files(log):
    record_earlier(log, "expired", days=31)
    record_earlier(log, "recent", days=29)
    record(log, "today")
    assert questions() == ["recent", "today"] and b"expired" not in stored()


def test_only_the_newest_rows_are_kept(log):
    with closing(QuestionLog(log_path(), days=30, max_rows=3)) as small:
        for question in "abcde":
            record(small, question)
    assert questions() == list("cde")


def test_zero_days_keeps_nothing(log):
    record(log, "稻瘟病")
    log.close()
    off = QuestionLog(log_path(), days=0)
    assert not off.rate(record(off, "褐飞虱"), True)
    assert not list(log_path().parent.iterdir())


@pytest.mark.parametrize("setting", ["-1", "1.5", "a month", "9" * 5000])
def test_a_bad_retention_limit_is_named(monkeypatch, setting):
    monkeypatch.setenv("CROPDOC_LOG_DAYS", setting)
    with pytest.raises(CropdocError, match="CROPDOC_LOG_DAYS"):
        retention_days()


def test_damage_within_a_row_is_explained(log):
    record(log, "稻瘟病怎么治")
    with closing(sqlite3.connect(log_path())) as connection, connection:
        connection.execute("UPDATE turns SET kinds = '[\"con'")
    with pytest.raises(CropdocError, match="delete it"):
        list(read_turns(log_path()))


def test_a_damaged_log_fails_no_turn_and_starts_again_once_deleted(log, caplog):
    log_path().write_text("not a database " * 100)
    assert not log.rate(record(log, "lost"), True)
    assert len(caplog.records) == 1
    done = cropdoc("report")
    assert done.returncode == 1 and "delete it" in done.stderr and "Traceback" not in done.stderr
    for question in "after the damage", "while it is open":
        log_path().unlink()
        record(log, question)
        assert questions() == [question]


def test_a_locked_log_loses_only_the_turns_of_that_time(log):
    record(log, "before")
    with closing(sqlite3.connect(log_path())) as other:
        other.execute("BEGIN IMMEDIATE")
        record(log, "during")
    record(log, "after")
    assert questions() == ["before", "after"]


def test_a_later_format_is_left_alone(log):
    with closing(sqlite3.connect(log_path())) as other:
        other.execute("PRAGMA user_version = 99")
    before = stored()
    record(log, "稻瘟病")
    assert stored() == before
    with pytest.raises(CropdocError, match="format 99"):
        questions()


def test_the_report_ranks_topics_by_their_askers(log):
    for _ in range(5):
        record(log, "褐飞虱怎么治", "keen", subjects=["褐飞虱"])
        record(log, "你好", kinds=["smalltalk"])
        record(log, "没有", status="diagnosis", kinds=["diagnose"])
    for sender, question in enumerate(["1", "1", "稻瘟病咋治"]):
        record(log, question, str(sender), subjects=["稻瘟病"])
    for sender, question in enumerate(["荔枝有啥病", "荔枝有啥病？"]):
        record(log, question, str(sender), "declined")
    log.rate(record(log, "褐飞虱在哪", kinds=["region"], subjects=["褐飞虱"], silent=True), False)
    report = json.loads(cropdoc("report", "--json").stdout)

    def rows(name):
        return [(row["question"], row["askers"], row["times"]) for row in report[name]]

    unanswered = [("荔枝有啥病", 2, 2), ("褐飞虱在哪", 1, 1)]
    assert rows("most_asked") == [("稻瘟病咋治", 3, 3), unanswered[0], ("褐飞虱怎么治", 1, 5), unanswered[1]]
    assert rows("unanswered") == unanswered and rows("badly_rated") == unanswered[1:]
    assert report["totals"] == {"turns": 21, "unanswered": 3, "helpful": 0, "not_helpful": 1}
    shown = cropdoc("report", "--top", 1).stdout
    assert "[稻瘟病: control]" in shown and "褐飞虱怎么治" not in shown


def test_the_report_can_cover_only_recent_days_and_deletes_nothing(log):
    record_earlier(log, "earlier", days=8)
    record(log, "today")
    shown = cropdoc("report", "--days", 7, CROPDOC_LOG_DAYS="0").stdout
    assert "today" in shown and "earlier" not in shown
    assert questions() == ["earlier", "today"]


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_the_report_holds_nothing_that_a_terminal_obeys(log, options):
    record(log, "稻\x1b[2J瘟\x9b\u202e病\r\n[red]", status="declined")
    shown = cropdoc("report", *options).stdout
    assert "稻�[2J瘟��病 [red]" in shown and shown.replace("\n", "").isprintable()


def test_an_empty_report_needs_no_rasa_and_makes_no_file(log):
    done = cropdoc("report", PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0 and "No questions" in done.stdout
    assert "sqlite3" in done.stderr and " rasa." not in done.stderr
    assert json.loads(cropdoc("report", "--json").stdout)["most_asked"] == []
    assert not log_path().exists()


def test_a_later_format_is_reported_before_any_question(log, caplog):
    with closing(sqlite3.connect(log_path())) as other:
        other.execute("PRAGMA user_version = 99")
    log.check()
    assert "Upgrade cropdoc" in caplog.text
