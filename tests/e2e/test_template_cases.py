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
