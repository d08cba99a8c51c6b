"""Text shows a cause once, and fits on two screens."""

from ueindex.rules.output import text


def test_findings_of_one_cause_are_counted_and_the_data_keeps_them(project):
    for n in range(6):
        project.asset(f"/Game/T_{n}", hard=["/Game/Gone", f"/Bought/T_{n}"])
    project.asset("/Game/T_New", engine="5.5")
    project.asset("/Game/T_Newer", engine="5.6")

    result = project.open().check()

    lines = text.lines(result)
    assert "  Needs /Game/Gone, which is missing (6 findings)" in lines
    assert sum("/Game/Gone" in line for line in lines) == 1
    assert (len(result.findings), len(result.findings["cause"].unique())) == (14, 3)
    assert "    /Game/T_5" in text.lines(result, whole=True)


def test_hundreds_of_causes_fit_and_hide_no_other_rule(project):
    gone = [f"/Game/Gone_{n}" for n in range(300)]
    project.asset("/Game/T_A", hard=gone, soft=[f"{name}_Soft" for name in gone])
    project.asset("/Game/T_B", hard=gone[100:])

    result = project.open().check()

    lines = text.lines(result)
    assert 40 < len(lines) <= 48
    assert "warning: missing-soft-reference (300 failed)" in lines
    assert sum("(--all shows them)" in line for line in lines) == 2
    assert sum("Gone_" in line for line in text.lines(result, whole=True)) == 600


def test_a_query_names_its_cause_and_its_notes(project, rule):
    for name in ("T_A", "T_B"):
        project.asset(f"/Game/{name}")
    query = "SELECT package, 1 AS cause, 'Imported' AS _cause, true AS _is_note FROM packages"
    project.configure(rule(query=query))

    result = project.open().check()

    found = [(each.message, each.cause, each.severity) for each in result.each()]
    assert found == [("cause = 1", "Imported", "note")] * 2
    assert result.passed


def test_findings_that_are_read_in_parts_keep_their_order_files_and_causes(project, monkeypatch):
    monkeypatch.setattr("ueindex.rules.encoded._BATCH", 2)
    for name in "CAB":
        project.asset(f"/Game/{name}", hard=["/Game/Y", "/Game/X"], soft=["/Game/Z"])
    project.write("Content/D.uasset", "broken")

    result = project.open().check()

    rows = [(f"Content/{name}.uasset", f"/Game/{key}") for name in "ABC" for key in "XY"]
    rows = [("Content/D.uasset", None), *rows, *((f"Content/{n}.uasset", "/Game/Z") for n in "ABC")]
    assert [(each.file, each.key) for each in result.each()] == rows
    assert result.findings["file"].to_pylist() == [file for file, _ in rows]
    assert "  Needs /Game/X, which is missing (3 findings)" in text.lines(result)
