"""`refs` and `why` to a C++ class."""

import pytest

import ueindex
from corpus import needs_corpus
from projects import rows
from ueparse.builder import SoftRef

GUN = "/Script/Game.Gun"


@pytest.fixture
def armoury(project):
    project.asset("/Game/Rifle", GUN), project.asset("/Game/Sword", "/Script/Game.Blade")
    project.asset("/Game/Toy", "/Script/Toys.Gun", hard=["/Script/Game"])
    project.asset("/Game/L", "World", hard=["/Game/Rifle", "/Game/Sword"])
    project.asset("/Game/Shop", properties={"Sells": SoftRef(GUN)}, soft=["/Script/Game"])
    return project


def users(project, name, **options):
    return rows(project.open().refs(name, **options).rows.select(["package", "kind", "via"]))


@pytest.mark.parametrize("name", [GUN, GUN.lower(), f"/Script/CoreUObject.Class'{GUN}'"])
def test_a_class_has_its_own_users_and_not_its_modules(armoury, name):
    expected = [("/Game/Rifle", "hard", None), ("/Game/Shop", "soft", None)]
    assert users(armoury, name, reverse=True) == users(armoury, name) == expected


def test_chains_lead_to_a_class(armoury):
    assert [row[0] for row in users(armoury, GUN, soft=False, depth=2)] == [
        "/Game/Rifle",
        "/Game/L",
    ]
    assert armoury.open().why("L", GUN)["package"].to_pylist() == ["/Game/L", "/Game/Rifle", GUN]


def test_the_users_of_a_former_name_count(armoury):
    redirect = f'+ClassRedirects=(OldName="/Script/Toys.Gun",NewName="{GUN}")'
    armoury.write("Config/DefaultEngine.ini", f"[CoreRedirects]\n{redirect}")
    assert ("/Game/Toy", "hard", "/Script/Toys.Gun") in users(armoury, GUN)


def test_a_class_with_no_users_must_exist(armoury):
    armoury.write("Source/Game/Bow.h", "UCLASS()\nclass UBow : public UObject {};")
    assert users(armoury, "/Script/Game.Bow") == users(armoury, "/Script/Engine.Pawn") == []
    for name, hint in (("Blaed", "Did you mean Blade"), ("Pawn", "Pawn is in another module")):
        with pytest.raises(ueindex.QueryError, match=f"No package uses .* {hint}"):
            users(armoury, f"/Script/Game.{name}")


def test_an_export_cannot_tell(armoury, tmp_path):
    with pytest.raises(ueindex.QueryError, match="not which of its classes"):
        ueindex.open(armoury.open().export(tmp_path / "out")).refs(GUN, reverse=True)


@needs_corpus
def test_a_real_class_has_fewer_users_than_its_module(corpus):
    index = corpus("als-refactored")
    names = "/Script/ALS.AlsAnimNotify_FootstepEffects", "/Script/ALS"
    assert [len(index.refs(name, reverse=True).rows) for name in names] == [65, 125]
