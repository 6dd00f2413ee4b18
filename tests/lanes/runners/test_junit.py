import random

import pytest

from lanes.runners import Counts, ResultsError, read_cases


def read(xml):
    return read_cases([xml.encode() if isinstance(xml, str) else xml], "")


def suite(cases):
    return f'<testsuites><testsuite name="all" tests="99">{cases}</testsuite></testsuites>'


@pytest.mark.parametrize(
    ("inside", "outcome"),
    [
        ("", "passed"),
        ("<system-out>failure</system-out>", "passed"),
        ("<flakyFailure/>", "passed"),
        ("<skipped/>", "skipped"),
        ("<failure/>", "failed"),
        ("<error/>", "failed"),
        ("<skipped/><failure/><error/>", "failed"),
        ("<failure/><skipped/>", "failed"),
    ],
)
def test_a_case_counts_once_by_its_worst_result(inside, outcome):
    [case] = read(suite(f'<testcase classname="Cart" name="adds">{inside}</testcase>'))
    assert (case.id, case.outcome) == ("Cart::adds", outcome)


def test_only_cases_count_and_repeated_names_do():
    assert read(suite("")) == []
    cases = read(suite('<testcase name="a"/><testcase name="a"/><testcase status="disabled"/>'))
    assert Counts.of(cases) == Counts(2, 0, 1)


def test_nested_suites_name_a_case_that_has_no_class():
    xml = '<testsuite name="a"><testsuite name="b"><testcase name="c"/></testsuite></testsuite>'
    assert [case.id for case in read(xml)] == ["a > b::c"]


@pytest.mark.parametrize(
    "save",
    [
        lambda xml: xml.encode("utf-8-sig"),
        lambda xml: xml.encode("utf-16"),
        lambda xml: b'<?xml version="1.0" encoding="ISO-8859-1"?>' + xml.encode("latin-1"),
        lambda xml: b'\r\n<?xml version="1.0"?>\r\n' + xml.encode(),
        lambda xml: xml.replace("red", "\x1b[31mred\x1b[0m\x07").encode(),
        lambda xml: xml.replace("red", "&#27;[31mred").encode(),
    ],
    ids=["BOM", "UTF-16", "Latin-1", "blank line first", "raw colour", "escaped colour"],
)
def test_files_as_runners_really_save_them(save):
    xml = suite('<testcase name="café &lt;1&gt;"><failure>it is red</failure></testcase>')
    [case] = read(save(xml))
    assert (case.id, case.detail) == ("all::café <1>", "it is red")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (suite("<testcase/>")[:-5], "not well-formed"),
        ("<html/>", "starts with <html>"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>', "DOCTYPE"),
        ('<?xml version="1.0" encoding="made-up"?><testsuite/>', "not well-formed"),
        ("{", "not valid JSON"),
        ('{"tests": []}', "known test runner"),
        ('{"testResults": [1]}', "form of Jest's"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(ResultsError, match=cause):
        read(content)


def test_no_file_and_no_known_output_is_not_an_empty_suite():
    assert read_cases([], "All good!") is None
    assert read_cases([b" \n"], "") is None


def test_a_long_failure_keeps_both_ends():
    [case] = read(suite(f"<testcase><failure>first{'.' * 100_000}last</failure></testcase>"))
    assert case.detail.startswith("first") and case.detail.endswith("last")
    assert len(case.detail) <= 2000


def test_random_reports_are_counted_right_and_never_read_when_cut_short():
    rng = random.Random(1)
    tags = {"passed": "", "failed": "<failure>x</failure>", "skipped": "<skipped/>"}
    for _ in range(200):
        outcomes, body = rng.choices(list(tags), k=rng.randrange(8)), ""
        for outcome in outcomes:
            body += f'<testcase name="t{rng.randrange(3)}">{tags[outcome]}</testcase>'
            body = rng.choice(["{}", "<testsuite>{}</testsuite>"]).format(body)
        xml = suite(body)
        assert [case.outcome for case in read(xml)] == outcomes
        with pytest.raises(ResultsError):
            read(xml[: rng.randrange(1, len(xml))])
