"""What the project's C++ says of defaults. A wrong one is a false pass."""

import os

import pytest

from ueindex.classes.ancestry import Ancestry
from ueindex.classes.cpp import cache, reading
from ueindex.classes.cpp.model import merged
from ueindex.classes.declarations import Declarations
from ueindex.classes.defaults import Defaults
from ueindex.classes.evidence import Packages
from ueindex.classes.redirects import Redirects
from ueindex.project import find_project
from ueindex.project.files import Overlay

HEADER = """#pragma once
#include "Hero.generated.h"
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FOnHit, float, Damage);
UENUM(BlueprintType)
enum class EStance : uint8 { Low = 1 UMETA(DisplayName = "Low; }"), Idle = 0, High };
UENUM() namespace ETeam { enum Type { Red, Blue }; }
USTRUCT() struct GAME_API FAttack
{
    GENERATED_BODY()
    FAttack() : Range(200) {}
    FAttack(float InRange) : Range(InRange) {}
    UPROPERTY() float Range;
    UPROPERTY() int32 Shots = 3;
};
UCLASS() class UGait : public UCharacterMovementComponent
{
    GENERATED_BODY()
    UGait() { MaxWalkSpeed = 250.f; }
    void Prepare();
};
UCLASS(Config = Game)
class GAME_API AHero : public ACharacter, public IInterface
{
    GENERATED_BODY()
public:
    AHero(const FObjectInitializer& Init = FObjectInitializer::Get());
    ATTRIBUTE_ACCESSORS(AHero, Health)
    UFUNCTION(BlueprintCallable) void SetUp();
    float GetTuned() { Health = 1; return Health; }
    UPROPERTY(EditAnywhere, meta = (ClampMin = "0")) float Health = 0.1f;
    UPROPERTY() int32 Ammo{ 0x10 }, Spare;
    UPROPERTY() uint8 bIsBoss : 1 = true;
    UPROPERTY() uint8 bIsDead : 1;
    UPROPERTY() uint8 Level;
    UPROPERTY() EStance Stance;
    UPROPERTY() TEnumAsByte<ETeam::Type> Team = ETeam::Blue;
    UPROPERTY() FName Socket = TEXT("hand // r");
    UPROPERTY() FVector Offset = FVector(1, 2.5f, -3);
    UPROPERTY() FAttack Attack; UPROPERTY() FLinearColor Tint;
    UPROPERTY() TArray<TSubclassOf<class UObject>> Items;
    UPROPERTY(EditAnywhere, Config) float Volume = 1.f;
#if WITH_EDITORONLY_DATA
    UPROPERTY() TObjectPtr<class UPointLightComponent> Torch;
#endif
};
"""
TICKS = "PrimaryActorTick.bCanEverTick"
SPEED = "CharMoveComp.MaxWalkSpeed"
GRAVITY = "CharacterMesh0.BodyInstance.bEnableGravity"
SHADOW = "CharacterMesh0.CastShadow"
YAW = "CharacterMesh0.RelativeRotation.Yaw"
PROFILE = "CharacterMesh0.BodyInstance.CollisionProfileName"
PROP = 'auto* P = CreateDefaultSubobject<UStaticMeshComponent>("Prop");'
FINDER = "static ConstructorHelpers::FObjectFinder<UStaticMesh> Found(TEXT(\"Mesh'/Game/A'\"));"
TORCH = 'Torch = CreateDefaultSubobject<UPointLightComponent>(TEXT("Lamp"));'


def constructor(body, before=": Super(Init)"):
    return f"AHero::AHero(const FObjectInitializer& Init) {before}\n{{\n{body}\n}}\n"


def defaults_of(source, header=HEADER, **config):
    files = {"Hero.h": header, "Hero.cpp": source}
    code = merged((name, reading.read_file(text)) for name, text in files.items())
    declarations = Declarations({}, config, {}, lambda: code)
    packages, redirects = Packages(lambda _: [], lambda _: None, list), Redirects([], bool, list)
    return Defaults(Ancestry(packages, declarations, redirects), declarations)


def default(body, path, before=": Super(Init)"):
    return defaults_of(constructor(body, before)).of("/Script/Game.Hero", path)


def test_initialisers_and_zeros():
    expected = {
        "Health": "0.1",
        "Ammo": "16",
        "Spare": "0",
        "bIsBoss": "True",
        "bIsDead": "False",
        "Stance": "Idle",
        "Team": "Blue",
        "Socket": "hand // r",
        "Offset.Y": "2.5",
        "Attack.Range": "200.0",
        "Attack.Shots": "3",
        "Items": "0",
        "Torch": "None",
        "Volume": None,
        "bReplicates": "True",
        SPEED: "600.0",
    }
    defaults = defaults_of(constructor(""))

    assert {path: defaults.of("Hero", path).value for path in expected} == expected
    assert defaults.of("Hero", "Health").source == "C++ default, Hero.h:30"
    assert defaults.of("Hero", "bReplicates").source == "engine default"
    assert "Hero.h:41 lets an .ini file set it" in defaults.of("Hero", "Volume").source
    assert defaults.enum_of("Hero", "Stance").values == ("Low", "Idle", "High")


@pytest.mark.parametrize(
    ("body", "path", "value"),
    [
        (f"{TICKS} = false;", TICKS, "False"),
        (f"// {TICKS} = false;\n/* SetUp(); */", TICKS, "True"),
        ("this->Health = 5; Health = 7;", "Health", "7.0"),
        ("SetUp(); Health = 7;", "Health", "7.0"),
        ("float Health = 2; Health = 3;", "Health", "0.1"),
        ("Stance = EStance::High;", "Stance", "High"),
        ("NetDormancy = DORM_Initial;", "NetDormancy", "DORM_Initial"),
        ("Attack.Shots = 9;", "Attack.Shots", "9"),
        ("Attack.Shots = 9;", "Attack.Range", "200.0"),
        ("SetReplicates(false);", TICKS, "True"),
        ("GetCharacterMovement()->GetNavAgentPropertiesRef().bCanCrouch = true;", TICKS, "True"),
        ("if (Ammo) { Health = 1; }", "Ammo", "16"),
        ("GetCharacterMovement()->JumpZVelocity = 1;", SPEED, "600.0"),
        ("GetMesh()->SetCollisionResponseToChannel(ECC_Pawn, ECR_Ignore);", SPEED, "600.0"),
        (f"{TORCH} Torch->SetupAttachment(RootComponent);", "Lamp.CastShadows", "True"),
        (f"{TORCH} Torch->SetCastShadows(false);", SPEED, "600.0"),
        (f"{TORCH} Torch->OnHit.AddDynamic(this, &AHero::SetUp);", TICKS, "True"),
        ("FAttack Own; Own.Shots = 1; Items.Add(Own);", TICKS, "True"),
        ('static ConstructorHelpers::FClassFinder<APawn> Found(TEXT("/Game/A"));', TICKS, "True"),
        ('UE_LOG(LogTemp, Log, TEXT("%f"), Health);', "Health", "0.1"),
        (
            'UE_LOG(L, Log, TEXT(""), *GetNameSafe(this), *Socket.ToString());',
            "Socket",
            "hand // r",
        ),
        ('check(GetMesh()); ensureAlwaysMsgf(Items.Num() == 0, TEXT(""));', "Items", "0"),
        ("OnHit.Add(FSimpleDelegate::CreateUObject(this, &ThisClass::SetUp));", TICKS, "True"),
        ("OnHit.AddWeakLambda(this, [this] { Health = 2; });", "Health", "0.1"),
        ("PRAGMA_DISABLE_DEPRECATION_WARNINGS\nHealth = 9;\n#pragma warning(pop)", "Health", "9.0"),
        ("#if WITH_EDITORONLY_DATA\nHealth = 9;\n#else\nHealth = 1;\n#endif", "Health", "9.0"),
        ("{ const float Speed = 2; Health = Speed; }", "Health", "2.0"),
        ("Health = Ammo = 2;", "Ammo", "2"),
        ('UE_LOG(LogTemp, Log, TEXT(")"))\nHealth = 2;', "Health", "2.0"),
        ("Tint = FLinearColor(1, 0.5f, 0);", "Tint.A", "1.0"),
        ("SetReplicates(false);", "bReplicates", "False"),
        ("GetCharacterMovement()->MaxWalkSpeed = 300;", SPEED, "300.0"),
        ("auto* Move{GetCharacterMovement()}; Move->MaxWalkSpeed = 300;", SPEED, "300.0"),
        ("Cast<UGait>(GetMovementComponent())->MaxWalkSpeed = 300;", SPEED, "300.0"),
        ("GetCharacterMovement()->GetNavAgentPropertiesRef().bCanCrouch = 1;", SPEED, "600.0"),
        ("if (IsValid(GetMesh())) { GetMesh()->CastShadow = false; }", SHADOW, "False"),
        ("if (auto* M = GetMesh()) M->SetCastShadow(false);", SHADOW, "False"),
        ("GetMesh()->SetRelativeRotation(FRotator(0, -90.f, 0));", YAW, "-90.0"),
        ("GetMesh()->SetRelativeRotation_Direct({0, 270, 0});", YAW, "270.0"),
        ("GetMesh()->SetRelativeScale3D(FVector(2));", "CharacterMesh0.RelativeScale3D.Z", "2.0"),
        (
            "GetMesh()->SetCollisionProfileName(UCollisionProfile::Pawn_ProfileName);",
            PROFILE,
            "Pawn",
        ),
        ('GetMesh()->BodyInstance.SetCollisionProfileName("Ragdoll");', PROFILE, "Ragdoll"),
        ("GetMesh()->SetCastShadow(false);", PROFILE, "CharacterMesh"),
        ("GetCapsuleComponent()->InitCapsuleSize(4, 9);", "CollisionCylinder.CapsuleRadius", "4.0"),
        (f"{TORCH} Torch->CastShadows = false;", "Lamp.CastShadows", "False"),
        (f"{TORCH} Torch->NotListed = 2.5f;", "Lamp.NotListed", "2.5"),
        (
            f"RootComponent = {TORCH} RootComponent->SetMobility(EComponentMobility::Static);",
            "Lamp.Mobility",
            "Static",
        ),
        (
            f"{PROP} {FINDER} if (Found.Succeeded()) {{ P->SetStaticMesh(Found.Object); }}",
            "Prop.StaticMesh",
            "/Game/A.A",
        ),
    ],
)
def test_what_a_constructor_plainly_leaves(body, path, value):
    assert default(body, path).value == value


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ("SetReplicates(Ammo > 1);", "bReplicates"),
        ("SetReplicates(false);", "RemoteRole"),
        ("if (Ammo) SetReplicates(false);", "bReplicates"),
        ("SetUp();", TICKS),
        ("Ammo = GetTuned();", "Health"),
        ("Super::SetActorScale3D(Offset);", "bHidden"),
        ("UHelpers::Tune(this);", TICKS),
        ("Tuning::Apply(*this);", TICKS),
        ("Tuning::Apply(PrimaryActorTick);", TICKS),
        ("Tuning::Apply(&Health); Health = 1;", "Health"),
        ("Tuning::Apply(GetCharacterMovement());", SPEED),
        ("FTuner Tuner(Health);", "Health"),
        ("SET_UP_TICKING;", TICKS),
        ("SET_UP_TICKING();", TICKS),
        (f"if (Ammo) {TICKS} = false;", TICKS),
        (f"if (Ammo) return; {TICKS} = false;", TICKS),
        ("auto& Tick = PrimaryActorTick; PrimaryActorTick.bCanEverTick = false;", TICKS),
        ("auto Later = [&] { Health = 2; }; Health = 1;", "Health"),
        ("AActor* Me = this; Me->bHidden = true;", "bHidden"),
        ("GetMesh()->GetOwner()->SetReplicates(false);", "bReplicates"),
        ("GetMutableTick().bCanEverTick = false;", TICKS),
        ("(*this).Health = 2;", "Health"),
        ("Health += 1;", "Health"),
        ("++Ammo;", "Ammo"),
        ("Health = Ammo = 2;", "Health"),
        ("Health = MAX_HEALTH;", "Health"),
        ("Health = 2 * 3;", "Health"),
        ("Ammo = 1.5;", "Ammo"),
        ("Ammo = 010;", "Ammo"),
        ("Level = 300;", "Level"),
        ("NetDormancy = OurDormancy;", "NetDormancy"),
        ("Attack = FAttack(1);", "Attack.Shots"),
        ("Items.Add(nullptr);", "Items"),
        ('#include "Tuning.inl"\n', TICKS),
        ("health = 2;", "Health"),
        ("using Base = ACharacter; Base::SetReplicates(false);", "bReplicates"),
        (f"{TORCH} Tuning::Apply(Cast<ULightComponent>(Torch));", "Lamp.CastShadows"),
        (f"{TORCH} Tuning::Apply((ULightComponent*)Torch);", "Lamp.CastShadows"),
        (f"{TORCH} Tuning::Apply(Torch.Get());", "Lamp.CastShadows"),
        (f"{TORCH} Tuning::Apply({{Torch, Torch}});", "Lamp.CastShadows"),
        (f"{TORCH} Tuning::Apply(Torch->GetOwner());", TICKS),
        (f"{TORCH} Parts.Light = Torch; Tuning::Apply(Parts.Light);", "Lamp.CastShadows"),
        (f"{TORCH} new FTuner(Torch);", "Lamp.CastShadows"),
        (f"{TORCH} FTuner{{Torch}};", "Lamp.CastShadows"),
        (f"{TORCH} AActor* Me = Torch->GetOwner(); Me->SetReplicates(false);", "bReplicates"),
        ("Tuning::Apply(static_cast<float&>(Health));", "Health"),
        ("FVector& Same(Offset); Offset.X = 2; Same.X = 3;", "Offset.X"),
        ("GetMesh()->GetBodyInstance()->bEnableGravity = false;", GRAVITY),
        ("auto* Body = GetMesh()->GetBodyInstance(); Body->bEnableGravity = false;", GRAVITY),
        ("auto& Move = *GetCharacterMovement(); Move.MaxWalkSpeed = 300;", SPEED),
        ("if (Ammo) GetCharacterMovement()->MaxWalkSpeed = 300;", SPEED),
        ("if (GetMesh()) GetCharacterMovement()->MaxWalkSpeed = 300;", SPEED),
        ("if (GetMesh()) { Health = 2; }", "Health"),
        ("if (!GetMesh()) GetMesh()->CastShadow = false;", SHADOW),
        ("if (GetMesh() && Ammo) GetMesh()->CastShadow = false;", SHADOW),
        ("if (GetMesh()) { if (Ammo) return; GetMesh()->CastShadow = false; }", SHADOW),
        ("if (GetMesh()) {} else { GetMesh()->CastShadow = false; }", SHADOW),
        ("if (auto* M = Cast<UGait>(GetCharacterMovement())) M->MaxWalkSpeed = 3;", SPEED),
        ("if (auto* M = Tuning::Apply(this)) {}", TICKS),
        (f"{TORCH} auto* M = GetMesh(); if (Ammo) M = Torch; M->CastShadow = false;", SHADOW),
        (f"{TORCH} auto* M = GetMesh(); {{ auto* M = Torch; }} M->CastShadow = false;", SHADOW),
        ("GetMesh()->CastShadow = false; GetMesh()->Rebuild();", SHADOW),
        ("GetMesh()->CastShadow = false; Other->CastShadow = true;", SHADOW),
        ("GetMesh()->SetCollisionEnabled(ECollisionEnabled::NoCollision);", PROFILE),
        ("GetMesh()->SetCollisionResponseToAllChannels(ECR_Ignore);", PROFILE),
        ("GetMesh()->SetCollisionProfileName(Socket);", PROFILE),
        ("GetMesh()->SetRelativeRotation(FRotator(0, 270, 0));", YAW),
        ("GetMesh()->SetRelativeRotation(FQuat(0, 0, 1, 0));", YAW),
        ("GetCapsuleComponent()->InitCapsuleSize(50, 10);", "CollisionCylinder.CapsuleHalfHeight"),
        ("Tint = FColor(255, 0, 0);", "Tint.R"),
        ("float Speed = 2; Speed = 3; Health = Speed;", "Health"),
        ("const int32 Whole = 1.5f; Health = Whole;", "Health"),
        ("OnHit.AddUObject(this, &AHero::SetUp); OnHit.Broadcast();", TICKS),
        ("Tuning::Apply(FSimpleDelegate::CreateUObject(this, &AHero::SetUp));", TICKS),
        ("check(Ammo = 2);", "Ammo"),
        ("BEGIN_TUNING Health = 2;", "Health"),
        ("Begin_Tuning\nHealth = 2;", "Health"),
        ("FMath::WindRelativeAnglesDegrees(0.f, Health);", "Health"),
        ("BEGIN_TUNING SetReplicates(false);", "bReplicates"),
        ("BEGIN_TUNING GetMesh()->CastShadow = false;", SHADOW),
        (f"{TORCH} RootComponent = Torch; RootComponent->SetMobility(M);", "Lamp.Mobility"),
        ('auto* G = CreateDefaultSubobject<UGait>("G"); G->Prepare();', TICKS),
    ],
)
def test_what_we_do_not_follow_is_unknown_with_its_line(body, path):
    found = default(body, path)

    assert found.value is None
    assert found.source.startswith("unknown default: Hero.cpp:3 ")


@pytest.mark.parametrize(
    "source",
    [
        "",
        constructor(f"#if WITH_EDITOR\n{TICKS} = false;\n#endif"),
        constructor("this is no C++"),
        f"#if A\n{constructor('')}#else\n{constructor('')}#endif\n",
        constructor("", ": AHero(Init, 1)"),
        constructor("", ": Super(Adjust(Init))"),
        constructor("", ": ACharacter(99.f)"),
        constructor("", ": Game::ACharacter(1, 2)"),
        "".join(f"A{n}::A{n}() {{" for n in range(5000)) + constructor(""),
        constructor("{" * 2000 + "SetUp();" + "}" * 2000),
        constructor(f"BEGIN_TUNING(1) {TICKS} = false;"),
        constructor("") + f"void AHero::PostInitProperties() {{ {TICKS} = false; }}",
        constructor("(" * 2000 + "SetUp()" + ")" * 2000 + ";"),
        f"#if UE_BUILD_SHIPPING\n{constructor(f'{TICKS} = false;')}#endif\n",
    ],
    ids=range(14),
)
def test_a_constructor_that_is_absent_or_unclear_hides_the_engines_default(source):
    found = defaults_of(source).of("Hero", TICKS)

    assert (found.value, found.cause) == (None, "code")


@pytest.mark.parametrize(
    "members",
    [
        "UBox() { GetBodyInstance()->bEnableGravity = false; }",
        "UBox() { auto* Body = GetBodyInstance(); Body->SetEnableGravity(false); }",
        "UBox() {} UBox(const FObjectInitializer& Init);",
        "FTuner Tuner{this};",
        "using Base = UBoxComponent; UBox() : Base(1) {}",
        "WEIGHTLESS_CONSTRUCTOR(UBox)",
    ],
)
def test_what_else_a_class_may_do_to_itself(members):
    def gravity(body):
        header = f"UCLASS() class UBox : public UBoxComponent {{ GENERATED_BODY() {body} }};"
        return defaults_of("", header).of("Box", "BodyInstance.bEnableGravity").value

    assert (gravity("void Fall() { Drop(this); }"), gravity(members)) == ("True", None)


def test_a_replaced_component_has_the_defaults_of_its_new_class():
    replace = ": Super(Init.SetDefaultSubobjectClass<UGait>({}))"
    leave_out = ": Super(Init.DoNotCreateDefaultSubobject(ACharacter::MeshComponentName))"
    movement = replace.format("ACharacter::CharacterMovementComponentName")

    assert default("", SPEED, movement)[:2] == ("250.0", "C++ default, Hero.h:18")
    assert default("", SPEED, movement.replace("UGait", "UVendors")).value is None
    assert default("", SPEED, replace.format("SomeName")).value is None
    assert default("", "CharacterMesh0.bVisible").value == "True"
    assert default("", "CharacterMesh0.bVisible", leave_out).value is None


def test_defaults_pass_down_only_through_classes_whose_source_is_there():
    header = HEADER + "UCLASS() class ABoss : public AHero { ABoss() { Ammo = 1; } };"
    header += "UCLASS() class AMinion : public AVendors {};"
    defaults = defaults_of(constructor("Ammo = 2; Health = 3;"), header, Vendors="Character")
    redeclared = defaults_of(constructor(""), header, Boss="Character")

    assert [defaults.of("Boss", path).value for path in ("Ammo", "Health")] == ["1", "3.0"]
    assert defaults.of("Minion", TICKS)[:3] == (None, None, "source")
    assert redeclared.of("Boss", TICKS).value is None


def test_only_changed_files_are_parsed_again(project, tmp_path, monkeypatch):
    parsed, read_file = [], reading.read_file
    monkeypatch.setattr(reading, "read_file", lambda text: parsed.append(text) or read_file(text))
    monkeypatch.setattr(cache.stamps, "is_recent", lambda *_: False)
    header = project.write("Source/Game/A.h", "UCLASS() class AA : public APawn {};")
    project.write("Source/Game/B.h", "UCLASS() class AB : public AA {};")

    def parent(files=None):
        found = find_project(project.root)
        code = cache.read_code(found._replace(files=files or found.files), tmp_path / "kept")
        return code.parents["a"][1]

    assert (parent(), parent(), len(parsed)) == ("Pawn", "Pawn", 2)
    header.write_text("UCLASS() class AA : public AInfo {};")
    os.utime(header, ns=(1, 1))
    assert (parent(), len(parsed)) == ("Info", 3)
    assert parent(Overlay({header: b"UCLASS() class AA : public AHUD {};"})) == "HUD"
    assert (parent(), len(parsed)) == ("Info", 4)
    (tmp_path / "kept").write_text("damaged")
    assert parent() == "Info"


def test_the_nearest_class_that_sets_a_value():
    header = HEADER + "UCLASS() class ABoss : public AHero { ABoss() { Ammo = 2 * 3; } };"
    header += "UCLASS() class AKing : public ABoss { AKing() { SetUp(); } };"
    source = constructor(f"{TORCH} Torch->CastShadows = false;")
    defaults = defaults_of(source, header, Vendors="Boss")
    expected = {
        "Ammo": "Boss",
        "Health": "Hero",
        "NetPriority": "Pawn",
        "Lamp.CastShadows": "Hero",
        "Lamp.Mobility": "",
        "CollisionCylinder.CapsuleRadius": "Character",
        SPEED: "",
    }

    assert {path: defaults.of("Boss", path).set_by for path in expected} == expected
    assert {path: defaults.of("Vendors", path).set_by for path in expected} == expected
    assert defaults.of("King", "Health").set_by == "King"


def test_components_and_the_members_of_structs():
    header = HEADER.replace("FVector Offset", "FGameplayTag Kind; UPROPERTY() FVector Offset")
    maybe = 'if (Ammo) { CreateDefaultSubobject<UBoxComponent>("Box"); }'
    defaults = defaults_of(constructor(TORCH + maybe), header)
    members = {
        "attack": ["Range", "Shots"],
        "Kind": ["TagName"],
        "Lamp.RelativeScale3D": ["X", "Y", "Z"],
        "Lamp.BodyInstance": [],
        "Health": [],
    }

    assert defaults.components("Hero") == {"Lamp": "PointLightComponent"}
    assert defaults.component_class("Hero", "lamp") == "PointLightComponent"
    assert defaults.component_class("Hero", "CollisionCylinder") == "CapsuleComponent"
    assert defaults.component_class("Hero", "Box") is None
    assert {path: defaults.members("Hero", path) for path in members} == members
    assert defaults.of("Hero", "Kind.TagName").value == "None"


def test_constants_and_getters_of_the_project():
    header = HEADER.replace("void SetUp();", "void SetUp(); auto GetLamp() const { return Torch; }")
    before = 'static FName Soft(TEXT("Cloth"));\nconstexpr float Low{5.f};\nFName Changed = "A";\n'
    after = 'void Other() { Changed = "B";\nconst int32 Spare = 3; }'
    body = f"""{TORCH} GetLamp()->SetIntensity(Low); GetMesh()->SetCollisionProfileName(Soft);
               Socket = Changed; Ammo = Spare;"""
    defaults = defaults_of(before + constructor(body) + after, header)
    expected = {"Lamp.Intensity": "5.0", PROFILE: "Cloth", "Socket": None, "Ammo": None}

    assert {path: defaults.of("Hero", path).value for path in expected} == expected


def test_a_helper_beside_the_constructor_hides_only_what_it_can_change():
    source = constructor("Health = 2; SetUp();") + "void AHero::SetUp() { Ammo = 1; SetUp(); }"
    overloaded = HEADER.replace("void SetUp();", "void SetUp(); void SetUp(int32 = 0);")

    assert [defaults_of(source).of("Hero", p).value for p in ("Health", "Ammo")] == ["2.0", None]
    assert defaults_of(source, overloaded).of("Hero", "Health").value is None


WEAPON = """
USTRUCT() struct FStats { UPROPERTY() float Old; UPROPERTY() float New; %s };
UCLASS() class UWeapon : public UDataAsset {
    UPROPERTY() float Damage_DEPRECATED = 4; UPROPERTY() float Base; UPROPERTY() float Range;
    UPROPERTY() FStats Stats; %s
};
UCLASS() class URocket : public UWeapon { %s };
"""
POST_LOAD = "virtual void PostLoad() override;"
MIGRATE = "void UWeapon::PostLoad() { Migrate(); } void UWeapon::Migrate() { Base = 1; }"
ALL = {"Damage", "Base", "Range", "Stats.Old", "Stats.New"}


@pytest.mark.parametrize(
    ("members", "source", "changed"),
    [
        (("", "", ""), "", set()),
        (("", POST_LOAD, ""), "", ALL),
        (
            ("", POST_LOAD, ""),
            """void UWeapon::PostLoad() { UDataAsset::PostLoad();
                   if (Damage_DEPRECATED > 0) { Base = Damage_DEPRECATED; Modify(); } }""",
            {"Base"},
        ),
        (("", "void PostLoad() { Damage_DEPRECATED = 0; }", ""), "", {"Damage"}),
        (("", "void PostLoad() { Fixer::Apply(this); }", ""), "", ALL),
        (("", f"{POST_LOAD} void Migrate();", ""), MIGRATE, {"Base"}),
        (("", f"{POST_LOAD} virtual void Migrate();", "void Migrate() override;"), MIGRATE, ALL),
        (
            ("", "void Serialize(FArchive& Ar) override;", ""),
            """namespace Game { void UWeapon::Serialize(FArchive& Ar) { Super::Serialize(Ar);
                   Ar.UsingCustomVersion(FVersion::GUID); Ar << Range << Stats.Old; } }""",
            {"Range", "Stats.Old"},
        ),
        (("void PostSerialize(const FArchive& Ar) { New = Old; }", "", ""), "", {"Stats.New"}),
        (("", "void PostInitProperties() { Base = 1; }", ""), "", set()),
    ],
    ids=range(10),
)
def test_what_loading_may_change(members, source, changed):
    defaults = defaults_of(source, WEAPON % members, Vendors="Rocket")

    for name in ("Rocket", "Vendors"):
        assert {path for path in ALL if defaults.changed_on_load(name, path)} == changed
    assert all(defaults.of("Rocket", path).value is None for path in changed)
    assert defaults.of("Rocket", "Damage").value == (None if "Damage" in changed else "4.0")
