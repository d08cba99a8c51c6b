"""A narrow table keeps what tells its rows apart."""

from ueindex_cli.fitting import fitted


def fit(room, *lines):
    cut = fitted([list(line) for line in lines], [False] * len(lines[0]), room, 2, "…")
    assert all(len("  ".join(line)) <= room for line in cut)
    return [[cell.strip() for cell in line] for line in cut[1:]]


def test_a_shared_start_and_a_repeated_name_go_first():
    assert fit(
        46,
        ("package", "name", "LODGroup"),
        ("/Game/Art/Hero/T_Face", "T_Face", "TEXTUREGROUP_Character"),
        ("/Game/Art/Boss/T_Horn", "T_Horn", "TEXTUREGROUP_CharacterNormalMap"),
    ) == [
        ["/Game/Art/Hero/…", "T_Face", "…Character"],
        ["/Game/Art/Boss/…", "T_Horn", "…CharacterNormalMap"],
    ]


def test_names_that_differ_at_their_ends_stay_apart():
    names = [("T_Rock_Mossy_Large_D",), ("T_Rock_Mossy_Large_N",), ("SM_Tree",)]

    assert fit(10, ("name",), *names) == [["T_Roc…ge_D"], ["T_Roc…ge_N"], ["SM_Tree"]]


def test_a_table_with_no_rows_is_its_heading():
    assert fitted([["a_long_heading"]], [False], 10, 2, "…") == [["a_long_he…"]]
