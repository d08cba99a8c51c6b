"""Packages that between them use every part of a cooked registry."""

from ueparse.builder.registry import CookedAsset, CookedPackage

VERSIONS = range(5, 25)
ACTOR = "/Game/__ExternalActors__/L/0/AB/CD"
TAGS = {
    "Dimensions": "64x64",
    "Empty": "",
    "Wide": "石 😀 é",
    "SRGB": "True",
    "Numbered": "Socket_2",
    "Old": "Skeleton'/Game/S.S'",
    "OldNumbered": "Skeleton'/Game/S_1.S_1'",
    "New": "/Script/Engine.Skeleton'/Game/S.S'",
    "NewNumbered": "/Script/Engine.Skeleton'/Game/S_1.S_1'",
    "Title": 'NSLOCTEXT("a", "b", "Tür")',
}
SAVED_ID = bytes([0, 1, 0, *range(3, 15), 0, 16, 17, 18, 0])
USED = [f"/Game/Used_{number}" for number in range(13)]  # their codes cross two words
PACKAGES = [
    CookedPackage(
        "/Game/BP_1",
        [
            CookedAsset("BP_1_C", "/Script/Engine.BlueprintGeneratedClass", {"Slot_1": "x y"}),
            CookedAsset("BP_1", "/Script/Engine.Blueprint", {"FiBData": "1 2"}, bundle=USED[:2]),
        ],
        size=5_000_000_000,
        chunks=[7, 2],
        hard=["/Game/石", "/Script/Engine", "/GAME/bp_1", *USED[::2]],
        soft=["/Game/石", *USED[1::2]],
        editor_only=USED[::3],
        searchable_names=[("/Script/GameplayTags", "GameplayTag", "A.B")],
        managed_by={"Map:/Game/L": False, "Label:Core": True},
        saved_id=SAVED_ID,
        imported_classes=["/Script/Engine.Actor", "/Game/B_1"],
    ),
    CookedPackage("/Game/石", [CookedAsset("石", tags=TAGS)], managed_by={"Map:/Game/L": True}),
    CookedPackage(
        ACTOR,
        [CookedAsset("A_1", "/Script/Engine.Actor", {"ActorLabel": "Door"}, "/Game/L.L:Level")],
        size=-1,
    ),
    CookedPackage("/Script/Engine", [], size=0),
    CookedPackage("/Game/NoAsset", [], size=-1),
]
