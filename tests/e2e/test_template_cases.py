"""The answers that the unit tests expect of templates are Helm's."""
import pytest

from template_cases import FOLDER, helm_error, helm_lint_reports, helm_outputs, read_cases

FILES = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.cases")), ids=lambda path: path.stem)


@FILES
def test_helm_gives_the_outputs(path):
    cases = [case for case in read_cases(path) if case.error is None]
    outputs = helm_outputs(cases)
    assert outputs is not None, "Helm fails on a case that should succeed"
    assert dict(zip((case.place for case in cases), outputs)) == {case.place: case.output for case in cases}


@FILES
def test_helm_gives_the_errors(path):
    cases = [case for case in read_cases(path) if case.error is not None]
    for case, report in zip(cases, helm_lint_reports(cases), strict=True):
        assert case.error, case.place
        assert case.error in report.partition(b"[ERROR] templates/: ")[2] or case.error in helm_error(case), case.place


LOCAL_TIMES = """
# {{ date "2006-01-02 15:04 MST" 1720000000 }} {{ htmlDate 0 }} {{ now.Location }}
{{- range list "2024-03-10 02:30" "2024-11-03 01:30" "2024-07-01 12:00" }}
# {{ toDate "2006-01-02 15:04" . }} {{ (toDate "2006-01-02 15:04" .).AddDate 0 6 0 }}
{{- end }}
# {{ toDate "2006-01 MST" "2024-07 EST" }} {{ toDate "2006-01 MST" "2024-07 EDT" }} {{ toDate "2006 -07" "2024 -05" }}
"""


@pytest.mark.parametrize("zone", ["America/New_York", ":Australia/Sydney", "", "Nowhere", None])
def test_local_time_follows_tz(hookrun, helm, make_chart, zone):
    chart = make_chart(files={"templates/a.yaml": LOCAL_TIMES})
    assert hookrun("template", chart, env={"TZ": zone}).stdout == helm("template", chart, env={"TZ": zone}).stdout


def test_values_lose_their_type_in_the_dict_functions(hookrun, helm, make_chart):
    chart = make_chart(values={"a": 1}, files={"templates/a.yaml": """
# {{ mergeOverwrite (deepCopy .Values) (dict "b" 2) | dig "b" 0 }} {{ deepCopy .Values | typeOf }}
# {{ $same := set .Values "c" 3 }}{{ $_ := unset $same "a" }}{{ typeOf $same }} {{ $same.AsMap }} {{ .Values }}
# {{ .Files.GetBytes "b" | first }} {{ slice (.Files.GetBytes "b") 1 }} {{ .Files.GetBytes "b" | toString }}
""", "b": "hi"})
    assert hookrun("template", chart).stdout == helm("template", chart).stdout
